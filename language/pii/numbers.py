"""Phone, card, account and identity numbers, told apart from orders, prices, dates and sizes.

A number is judged by its form and checksum, and by what the words next to it call it.
"""

import re
from collections.abc import Callable, Iterator

import phonenumbers
from stdnum import luhn

from language.pii.spans import Kind, Span
from language.pii.vocabulary import words

_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12][0-9]|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)[0-9]{2}"
_HARMLESS = re.compile(
    rf"(?<![0-9])(?<![0-9][.-])(?:{_YEAR}[./-]{_MONTH}[./-]{_DAY}|{_DAY}[./-]{_DAY}[./-]{_YEAR}|{_YEAR}-{_YEAR}"
    r"|[0-2]?[0-9]:[0-5][0-9](?::[0-5][0-9])?|[0-9]{1,7}\.[0-9]{1,2}|(?<=[$¥￥€£])[0-9.]{1,12})(?![0-9]|[.-][0-9])"
)
_RUN = re.compile(r"(?:\(?\+ ?)?\(?[0-9]++(?:(?:\) ?[.-]?| ?\(| - |  |[ .-])\(?[0-9]++)*+(?:[Xx](?![A-Za-z0-9]))?")
_GROUP = re.compile(r"(?:\(?\+ ?)?\(?[0-9]+[Xx]?")
_EXTENSION = re.compile(r"(?i) ?(?:x|ext\.?|extension|转|分机) ?[0-9]{1,6}(?![0-9])")
_MOST_GROUPS = 5

_FILLER = rf"(?:{words('filler')}|[ :#.\"'(-]){{0,10}}+"
_LISTED = rf"(?:[A-Za-z]{{0,4}}[0-9][A-Za-z0-9-]{{3,24}}+(?:{words('and')}|[ ,、/]){{1,3}}+){{0,3}}"
_ORDER_BEFORE = re.compile(rf"(?:{words('order')}{_FILLER}(?P<listed>{_LISTED})|#)[A-Za-z]{{0,4}}$")
_ORDER_AFTER = re.compile(rf" ?(?:{words('order_after')}|{words('unit')})")
_CODE_GOES_ON = re.compile(r"[A-Z]{1,4}[0-9][0-9A-Z]{3}")  # the tax number 91330106MA27XK3B1L
_CUES = {Kind.PHONE: "phone", Kind.CARD: "card", Kind.BANK: "bank", Kind.ID: "document"}
_CUE = re.compile("|".join(f"(?P<{kind}>{words(name)})" for kind, name in _CUES.items()))
_LABEL_BEFORE = re.compile(rf"{words('phone_label')}[ :]{{1,3}}\Z")
_LABEL_AFTER = re.compile(rf"[ (-]{{1,3}}{words('phone_label')}")
_CUED_LENGTHS = {Kind.PHONE: range(7, 16), Kind.CARD: range(12, 20), Kind.BANK: range(8, 21), Kind.ID: range(7, 19)}
_REACH = 60

_CHINESE_ID = re.compile(r"[1-8][0-9]{5}(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])[0-9]{3}[0-9Xx]")
_CHINESE_MOBILE = re.compile(r"(?:(?:00)?86)?1[3-9][0-9]{9}")
_SSN = re.compile(r"[0-9]{3}([ .-])[0-9]{2}\1[0-9]{4}")
_CARD_ISSUER = re.compile(r"(?:4|5|6|3[04-9]|2[2-7]|1800|2131)[0-9]{11,}")
_UNIONPAY = re.compile(r"62[0-9]{14}(?:[0-9]{3})?")  # not all of them have a check digit
_PARCEL = re.compile(r"4[0-9]{13,14}")  # no Visa card has this length, and Yunda's numbers do
_CARD_LAYOUT = re.compile(r"[0-9]{4}([ -])(?:[0-9]{4}\1[0-9]{4}\1[0-9]{4}(?:\1[0-9]{1,3})?|[0-9]{6}\1[0-9]{4,5})")
_MOBILE_LAYOUT = re.compile(r"1[3-9][0-9][ -]?[0-9]{4}[ -]?[0-9]{4}")
_NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-]?)?(?:\([0-9]{3}\) ?|[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}")
_WITH_AREA_CODE = re.compile(r"\(?0[0-9]{2,3}(?:\) ?|[ -])[0-9]{3,4}[ -]?[0-9]{4}")


def find(text: str) -> Iterator[Span]:
    text = _HARMLESS.sub(lambda match: "\0" * len(match[0]), text)
    end = 0
    for run in _RUN.finditer(text):
        for span in _in_run(text, max(run.start(), end), run.end()):
            extension = _EXTENSION.match(text, span.end) if span.kind is Kind.PHONE else None
            end = extension.end() if extension else span.end
            opened = text[span.start] == "(" and ")" not in text[span.start : end]
            yield Span(span.kind, span.start + opened, end)


def _in_run(text: str, start: int, end: int) -> Iterator[Span]:
    """A run of digit groups is one number, or several side by side ("size 42 13800001111")."""
    groups = list(_GROUP.finditer(text, start, end))
    if not groups or end - start < 7:
        return
    start = groups[0].start()
    written, before, after = text[start:end], text[max(0, start - _REACH) : start], text[end : end + _REACH]
    order = _ORDER_BEFORE.search(before)
    glued = re.search(r"[A-Za-z]\Z", before) and not _named(before[-10:], "")  # SF1234567890 is a parcel
    if written[0] != "+" and (order or glued or _ORDER_AFTER.match(after) or _CODE_GOES_ON.match(after)):
        # What merely follows an order number ("order 1001, 138…") may be anything.
        listed = order and order["listed"]
        if listed and (named := _named("", after)) and named is not Kind.PHONE and _judge(written, named):
            yield Span(named, start, end)
        else:
            judge = _by_form if listed or len(groups) == 2 else _plain_phone
            yield from _side_by_side(text, groups if listed else groups[1:], judge)
    elif kind := _judge(written, _named(before, after)):
        yield Span(kind, start, end)
    else:
        yield from _side_by_side(text, groups, _by_form)


def _side_by_side(text: str, groups: list[re.Match[str]], judge: Callable[[str], Kind | None]) -> Iterator[Span]:
    """Numbers of unmistakable form among others, the longest first."""
    first = 0
    while first < len(groups):
        for last in reversed(range(first, min(first + _MOST_GROUPS, len(groups)))):
            start, end = groups[first].start(), groups[last].end()
            if kind := judge(text[start:end]):
                yield Span(kind, start, end)
                first = last
                break
        first += 1


def _plain_phone(written: str) -> Kind | None:
    return Kind.PHONE if _MOBILE_LAYOUT.fullmatch(written) or _NORTH_AMERICAN.fullmatch(written) else None


def _named(before: str, after: str) -> Kind | None:
    """What the nearest cue calls the number. One before it counts for more than one after."""
    if _LABEL_BEFORE.search(before) or _LABEL_AFTER.match(after):
        return Kind.PHONE
    cues = list(_CUE.finditer(re.split(r"[。!?]|[0-9]{5}", before)[-1]))
    cue = cues[-1] if cues else _CUE.search(re.split(r"[。!?.,0-9]", after)[0][:24])
    return Kind(cue.lastgroup) if cue and cue.lastgroup else None


def _judge(written: str, named: Kind | None) -> Kind | None:
    digits = re.sub(r"[^0-9]", "", written)
    form = _by_form(written)
    if form or _is_series(written):
        return form
    if named is Kind.PHONE and _is_too_long_to_dial(written):
        return None  # "the phone I ordered, 301234567890"
    if named and len(digits) in _CUED_LENGTHS[named]:
        return named
    if len(digits) in _CUED_LENGTHS[Kind.CARD] and _CARD_LAYOUT.fullmatch(written) and _CARD_ISSUER.match(digits):
        return Kind.CARD  # mistyped, but nearly all of it is right
    return Kind.PHONE if _is_likely_phone(written, digits) else None


def _by_form(written: str) -> Kind | None:
    compact = re.sub(r"[^0-9Xx]", "", written)
    if written.lstrip("(").startswith("+"):
        return Kind.PHONE if 8 <= len(compact) <= 15 else None
    if _CHINESE_ID.fullmatch(compact) or _SSN.fullmatch(written):
        return Kind.ID
    if _is_series(written):
        return None
    if _CHINESE_MOBILE.fullmatch(compact) or _NORTH_AMERICAN.fullmatch(written) or _WITH_AREA_CODE.fullmatch(written):
        return Kind.PHONE
    if 13 <= len(compact) <= 19 and _CARD_ISSUER.fullmatch(compact) and luhn.is_valid(compact):
        return None if _PARCEL.fullmatch(written) else Kind.CARD
    return Kind.CARD if _UNIONPAY.fullmatch(compact) else None


def _is_series(written: str) -> bool:
    """Sizes and measurements: 38 39 40 41, 160-165-170, 100000-200000."""
    groups = re.findall(r"[0-9]+", written)
    if len(groups) < 2 or written[0] in "0+(":
        return False
    alike = len(set(map(len, groups))) == 1
    if len(groups) == 2:
        return alike and all(group.endswith("00") for group in groups)
    close = alike and len(groups[0]) in (2, 3) and int(max(groups)) <= 1.5 * int(min(groups))
    return close and groups in (sorted(groups), sorted(groups, reverse=True))


def _is_too_long_to_dial(written: str) -> bool:
    """Over ten digits in one piece need a trunk prefix or a country code, and do not start with a date."""
    if not re.fullmatch(r"[2-9][0-9]{10,}", written):
        return False
    return bool(re.match(r"20[0-9]{2}[01][0-9][0-3]", written)) or not _can_be_dialled(f"+{written}", "US")


def _is_likely_phone(written: str, digits: str) -> bool:
    """With no cue: grouped the way phone numbers are, or a number that can really be dialled."""
    if not 8 <= len(digits) <= 15:
        return False
    groups = re.findall(r"[0-9]+", written)
    if len(groups) > 1:
        return written[0] in "0(" or (len(groups) > 2 and 9 <= len(digits) <= 12 and max(map(len, groups)) <= 4)
    regions = ("CN", "GB") if digits.startswith("0") else ("US",)
    return len(digits) in (10, 11, 12) and any(_can_be_dialled(digits, region) for region in regions)


def _can_be_dialled(digits: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(digits, region))
    except phonenumbers.NumberParseException:
        return False
