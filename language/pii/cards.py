"""Card and identity numbers whose form leaves no doubt. They are found whatever the sentence calls them."""

import re
from collections.abc import Iterator

from stdnum import luhn

from language.pii.spans import Kind, Span

# The usual length of each scheme. Rarer ones are too like parcel numbers, and are left to numbers.py.
_CARD = re.compile(
    r"(?:4[0-9]|5[1-5]|2[2-7]|35|6[0245])[0-9]{14}|62[0-9]{15,17}|3[47][0-9]{13}|3(?:0[0-5]|[68][0-9])[0-9]{11}"
)
_PROVINCE = r"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])"
_CHINESE_ID = re.compile(
    rf"{_PROVINCE}[0-9]{{4}}(?:19|20)[0-9]{{2}}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])[0-9]{{3}}[0-9Xx]"
)
_SSN = re.compile(r"[0-9]{3}([ .-])[0-9]{2}\1[0-9]{4}")
_RUN = re.compile(r"[0-9]++(?:[ \n,./_·-]{1,3}+[0-9]++)*+(?:[Xx](?![A-Za-z0-9]))?")
_GROUP = re.compile(r"[0-9]+[Xx]?")
_USPS = re.compile(r"9[1-5][0-9]{2}(?: [0-9]{4}){4} [0-9]{2}")
_EXPIRY_AND_CODE = re.compile(
    r"[ ,;\n]{1,3}(?:[A-Za-z一-鿿]{2,8}[ :.]{0,2})?[01][0-9] ?/ ?(?:20)?[0-9]{2}"
    r"[ ,;\n]{1,3}(?P<code>[0-9]{3,4})(?![0-9])"
)
_MOST_GROUPS, _LONGEST = 5, 19


def find(text: str) -> Iterator[Span]:
    end = 0
    for run in _RUN.finditer(text):
        if len(run[0]) < 11 or _USPS.fullmatch(run[0]):
            continue
        groups = list(_GROUP.finditer(text, *run.span()))
        for first, group in enumerate(groups):
            if group.start() >= end and (span := _starting_with(text, groups[first : first + _MOST_GROUPS])):
                yield span
                end = span.end
                if span.kind is Kind.CARD and (rest := _EXPIRY_AND_CODE.match(text, end)):
                    yield Span(Kind.CODE, *rest.span("code"))
                    end = rest.end()


def _starting_with(text: str, groups: list[re.Match[str]]) -> Span | None:
    """The longest number that begins with the first group: "1001, 4111 1111 1111 1111" is one run, and two numbers."""
    start, digits, found = groups[0].start(), "", None
    if text[max(0, start - 2) : start].strip().endswith("+"):
        return None
    for count, group in enumerate(groups, 1):
        if len(digits := digits + group[0]) > _LONGEST:
            break
        if _CHINESE_ID.fullmatch(digits) or (len(groups) == 3 and _SSN.fullmatch(text, start, group.end())):
            found = Span(Kind.ID, start, group.end())
        elif _CARD.fullmatch(digits) and _is_grouped_like_a_card(groups[:count]) and luhn.is_valid(digits):
            found = Span(Kind.CARD, start, group.end())
    return found


def _is_grouped_like_a_card(groups: list[re.Match[str]]) -> bool:
    """Unlike two order numbers side by side, or an order number and a phone number."""
    lengths = [len(group[0]) for group in groups]
    return set(lengths[:-1]) <= {4} or lengths[:2] == [4, 6]
