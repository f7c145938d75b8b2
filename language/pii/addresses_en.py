"""Street addresses in Latin script, with the flat, town and postcode that go with them."""

import re
from collections.abc import Iterator

from language.pii.spans import Kind, Span
from language.pii.vocabulary import words

_LETTER = "A-Za-zÀ-ɏ"
_END = rf"(?![{_LETTER}0-9])"
_START = rf"(?<![{_LETTER}0-9$£€#.:/-])"
_WORD = rf"(?!{words('not_a_name')})(?:[{_LETTER}][{_LETTER}'-]{{0,24}}+|[0-9]{{1,3}}(?i:st|nd|rd|th))"
_NAME = rf"(?=[A-ZÀ-ÞĀ-ɏ0-9]){_WORD}"
_NUMBER = rf"[0-9]{{1,6}}[A-Za-z]?(?:[/-][0-9]{{1,4}}[A-Za-z]?)?{_END}"
_HOUSE = rf"(?:(?i:no)\.? ?)?{_NUMBER},? "
_FLAT = rf"(?:(?:{words('flat')}\.? ?#?|#) ?(?:[A-Za-z]?{_NUMBER}|[A-Z]{_END})|[0-9]{{1,2}}(?:st|nd|rd|th) (?i:floor))"
_LETTERED_POSTCODE = r"(?i:[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][A-Z]{2}|[A-Z][0-9][A-Z] ?[0-9][A-Z][0-9])"
_POSTCODE = rf"(?:{_LETTERED_POSTCODE}|[0-9]{{4,6}}(?:-[0-9]{{4}})?){_END}"
_SURE_POSTCODE = rf"(?:{_LETTERED_POSTCODE}|[A-Z]{{2}} [0-9]{{5}}){_END}"
_GAP = r"\.?(?:, ?\n?| |\n)"
_TOWN = rf"(?:(?:St|Ft|Mt)\. )?{_NAME}(?: {_NAME}){{0,2}}"
_TAIL = re.compile(
    rf"(?: (?:[NS][EW]?|[EW]|North|South|East|West){_END}| [0-9]{{1,3}}(?=, {_NAME}))?(?:{_GAP}{_FLAT}){{0,3}}"
    rf"(?:(?:(?:{_GAP}| in )(?:{_FLAT}|{_WORD}|[A-Z]{{2}})){{0,8}}"
    rf"(?:,? (?:or|in|me|ok)(?= [0-9]{{5}}))?(?:{_GAP}{words('postcode')}(?: is|:)?)?{_GAP}{_POSTCODE})?"
    rf"(?:(?:, ?| in | |\n)(?:{_FLAT}|{_TOWN}(?: [0-9]{{1,2}}(?=[.,]|$))?)){{0,4}}(?:, ?{_WORD}(?: {_WORD})?(?=\.?$))?"
)
_BUILDING = rf"(?:{_NAME} ){{1,3}}(?=[A-Z]){words('named_house')}{_GAP}"
_LEAD = rf"{_START}(?:{_FLAT}{_GAP}){{0,2}}(?:{_BUILDING})?(?:{words('flat')} (?=[0-9]{{1,4}}/))?"
_ANY_STREET = rf"(?:{words('street')}|{words('street_or_noun')})"
_PARTICLE = words("name_particle")
_STREET = re.compile(
    rf"{_LEAD}(?:{_HOUSE}(?:{_WORD}\.? ){{1,4}}{words('street')}(?! {words('goods')})"
    rf"|{_HOUSE}The {_NAME}(?=, {_NAME})"
    rf"|{_HOUSE}(?:{_NAME}\.? ){{1,4}}(?=[A-Z]){words('street_or_noun')}"
    rf"|{_HOUSE}(?:{_WORD} ){{1,4}}{words('street_or_noun')}(?={_GAP}{_FLAT}|(?:,? {_WORD}){{1,4}},? {_POSTCODE})"
    rf"|{_HOUSE}{words('street_first')}\.?(?: {_PARTICLE}){{0,2}}(?: {_WORD})(?: {_NAME}){{0,3}}"
    rf"|(?=[A-Z]){words('street_first')}\.?(?: (?:{_PARTICLE}|{_NAME})){{1,5}},? {_NUMBER}"
    rf"|(?=[A-ZÀ-Þ])[{_LETTER}-]{{2,24}} ?(?i:stra(?:ss|ß)e|str\.|straat|weg|gasse|platz|gatan|vej|veien) {_NUMBER}"
    rf"|(?:{_HOUSE}{_NAME}|{_NAME} {words('named_house')})(?=(?:,? {_NAME}){{1,6}},? {_SURE_POSTCODE})"
    rf"|{_HOUSE}[A-Z][a-z]{{2,20}}(?:way|gate|side)(?=, {_NAME})"
    rf"|{words('post_box')} ?#?{_NUMBER})"
)
# Once the sentence announces an address, a house number and any name will do.
_ANNOUNCED = re.compile(
    rf"{words('address')}(?:{words('becomes')}|[ :,\n]){{1,6}}+(?P<street>(?:{_FLAT}{_GAP}){{0,2}}"
    rf"(?:{_HOUSE}{_WORD}(?: {_WORD}){{0,3}}|(?:{_WORD} ){{1,3}}{_ANY_STREET}(?: {_NUMBER})?)|{_FLAT})"
)


def find(text: str) -> Iterator[Span]:
    streets = [match.span() for match in _STREET.finditer(text)]
    streets += [match.span("street") for match in _ANNOUNCED.finditer(text)]
    spans: list[Span] = []
    for start, street_end in sorted(streets):
        tail = _TAIL.match(text, street_end)
        end = tail.end() if tail else street_end
        if spans and start <= spans[-1].end:
            earlier = spans.pop()
            start, end = earlier.start, max(end, earlier.end)
        spans.append(Span(Kind.ADDRESS, start, end))
    return iter(spans)
