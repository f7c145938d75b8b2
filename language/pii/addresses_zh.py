"""Chinese street addresses.

The text is cut at punctuation and at words that no address contains. A piece is an address when it is finer
than a district: a city or district alone is something to remember, not to hide.
"""

import re
from collections.abc import Iterator

from language.pii.spans import Kind, Span
from language.pii.vocabulary import words

_HAN = "一-鿿"
_COUNT = r"(?:[A-Za-z]?[0-9]{1,5}[A-Za-z]?|[A-Za-z]|[一二三四五六七八九十百零〇]{1,5})"
_CUT = re.compile(
    rf"(?P<announces>{words('address_follows')})|{words('never_in_address')}|[^{_HAN}A-Za-z0-9 #()·/~-]"
    rf"|(?<![A-Za-z])[A-Za-z]{{2,20}}+ (?=[A-Za-z]{{2}})|(?<![A-Za-z0-9{_HAN}])[A-Za-z][a-z]{{1,20}}+(?![0-9{_HAN}])"
)
_LOOKALIKE = re.compile(words("not_a_place"))
_REGION = re.compile(
    rf"(?:(?:{words('region')}(?:省|市|(?:壮族|回族|维吾尔)?自治区)?"
    rf"|(?:(?!{words('place')})[{_HAN}]){{1,5}}?(?:自治[州县]|省|市(?!场)|县|(?<![小社校园厂业])区))[ -]{{0,3}}){{1,6}}"
)
_HOUSE = re.compile(
    rf"[{_HAN}](?:{words('road')}|里)[东南西北中]?(?:{_COUNT}段)? ?(?:{_COUNT}(?:-[0-9]{{1,4}})? ?[号弄]|[0-9]{{1,5}}$)"
    rf"|{_COUNT} ?(?:号楼|号院|[栋幢]|单元)[ -]?{_COUNT}|[{_HAN}]{{2}}{_COUNT}(?:号楼|号院|[栋幢]|单元)"
    rf"|[0-9]{{3,4}}室|(?:{words('place')}|{words('venue')}) ?{_COUNT}(?:[号栋幢座楼层室组期]|-[0-9])"
)
_PLACE = re.compile(
    rf"[{_HAN}A-Za-z0-9]{{2}}(?:{words('road')}|{words('place')})|[0-9][号楼室]|[{_HAN}][0-9]{{1,3}}(?:-[0-9]{{1,4}}){{2}}"
)
_VENUE = re.compile(words("venue"))
_EDGE = re.compile(rf"(?:[A-Za-z0-9-]{{5,30}}+(?![号弄室])|{words('before_address')}|[ #()/~-]){{0,6}}")
_BEFORE_REGION = re.compile(
    rf"(?:(?!{words('region')})[^省市区县州路街镇]){{1,30}}+(?={words('region')}(?:[省市]|[{_HAN}]{{1,4}}[市区县]))"
)
_CONTINUES = re.compile(r"[ ,、]{1,3}")
_GOES_ON = re.compile(rf"(?!电话|手机|联系|收[件货]人|谢谢|就[行好]|即可|[吧啊哦了])[{_HAN}?]")
_LONGEST = 120
# A flat or a postcode that follows after a comma.
_REST = re.compile(
    rf"(?:[ ,、]{{1,2}}(?:[0-9]{{1,3}}(?:-[0-9]{{1,4}}){{1,2}}(?![0-9-])|{_COUNT}[楼层](?:{_COUNT}[室号户]?)?)"
    r"(?=[ ,。;\0]|$))?"
    rf"(?:[ ,、]{{0,2}}(\()?{words('postcode')}[ :是为]{{0,2}}[0-9]{{6}}(?![0-9])(?(1)\)))?"
)


def find(text: str) -> Iterator[Span]:
    """Neighbouring pieces make one address: 浙江省，杭州市，文三路1号，2单元301."""
    start = end = 0
    found = False
    for left, right, announced in _pieces(text):
        piece = _LOOKALIKE.sub(lambda word: "某" * len(word[0]), text[left:right])
        joined = end > start and bool(_CONTINUES.fullmatch(text, end, left))
        is_address = _is_address(piece, expected=announced or joined, final=not _GOES_ON.match(text, right))
        if found and not (joined and is_address):
            yield _whole(text, start, end)
            found = joined = False
        if is_address or _REGION.fullmatch(piece[:_LONGEST]):
            start, end, found = start if joined else left, right, is_address
        else:
            start = end = 0
    if found:
        yield _whole(text, start, end)


def _whole(text: str, start: int, end: int) -> Span:
    rest = _REST.match(text, end)
    return Span(Kind.ADDRESS, start, rest.end() if rest else end)


def region_of(address: str) -> str:
    """The leading province, city and district, which may be shown."""
    region = _REGION.match(address)
    return region[0].strip() if region and region.end() < len(address) else ""


def _pieces(text: str) -> Iterator[tuple[int, int, bool]]:
    """Each piece's bounds, and whether the words before it announce an address."""
    position, announced = 0, False
    for cut in _CUT.finditer(text + "\0"):
        edge = _EDGE.match(text, position, cut.start())
        left = edge.end() if edge else position
        if opening := _BEFORE_REGION.match(text, left, cut.start()):
            left = opening.end()
        if piece := text[left : cut.start()].rstrip(" #(/~-"):
            yield left, left + len(piece), announced
            announced = False
        position, announced = cut.end(), announced or bool(cut["announces"])


def _is_address(piece: str, *, expected: bool, final: bool) -> bool:
    if _HOUSE.search(piece):
        return True
    region = _REGION.match(piece)
    finer = piece[region.end() :] if region else piece
    if _PLACE.search(piece, max(0, len(piece) - len(finer) - 2)) and finer:
        return expected or bool(region) or len(_PLACE.findall(piece)) > 1
    if _VENUE.search(piece):
        return expected and bool(region)
    # A name of no known form after a district is a place too, unless the sentence goes on to ask something.
    in_district = bool(region and re.search("..[区县]|市.+市", region[0]))
    return in_district and len(finer) >= 3 and final and (expected or len(piece) - len(finer) >= 5)
