"""A new address, or an addition or correction to the one given so far. A scrap never replaces an address."""

import re
from dataclasses import replace
from functools import cache, reduce

from chat.address_line import SEPARATORS, AddressLine
from chat.commands import AS_BEFORE, DECLINED
from chat.understanding.wordlists import cues
from customers.models import Customer
from customers.vault import references
from language import pii
from language.data import fold
from language.lexical import HAN

NUMBER = "[A-Za-z0-9一二三四五六七八九十]{1,3}"
SAME_START = 14  # characters
CHINESE_UNITS = (f"{NUMBER}(?:号楼|栋|幢|座)", f"{NUMBER}单元", f"{NUMBER}(?:楼|层)", r"(?<!\d)\d{3,4}(?:室|房|户|$)")


def read(text: str, customer: Customer, so_far: str = "", present: str = "") -> dict[str, str]:
    """The `address` field, and in `address_lacks` the part that must still be asked for.

    With nothing given so far, a flat number or a correction applies to `present`, the order's own address.
    """
    old, folded = AddressLine.of(so_far), fold(text)
    marks = [mark for mark in pii.REFERENCE.finditer(text) if mark["code"]]
    places = [mark for mark in marks if mark["kind"] == "ADDRESS"]
    was, *parts = references.restore_many(customer, [old.place, *(mark[0] for mark in places)])
    parts = list(map(_without_chatter, parts))
    given = [
        _before_the_old_one(part) for part, mark in zip(parts, places, strict=True) if not _is_refused(folded, mark)
    ]
    whole = [part for part in given if lacking(part) == "nothing"]
    whole = [part for part in whole if fold(part)[:SAME_START] not in fold(present)] or whole  # Not where it goes now.
    given = whole[:1] + [part for part in given if _is_unit(part)] or given
    if all(_is_unit(each) or _is_a_correction(each) for each in parts):  # Masking takes these for addresses too.
        rest, given = references.restore(customer, _outside(text, [m for m in marks if m not in places])), []
        was = was or _place_of(present)
    else:
        rest = _outside(text, marks)
    place = reduce(_join, given, was)
    place = _with_scraps(place if given else _corrected(place, rest), rest)
    phone = next((mark[0] for mark in marks if mark["kind"] == "PHONE" and not _is_refused(folded, mark)), old.phone)
    line = replace(old, phone=phone, recipient=_recipient(text, marks) or old.recipient)
    if place == was and (line == old or not old.place):
        if cues.has("as_before", folded) and not given:
            return {"address": AS_BEFORE, "address_lacks": "nothing"}
        is_wrong = cues.value("wrong_part", folded) or (cues.has("mistyped", folded) and re.search(r"\d", rest))
        return {"address": DECLINED, "address_lacks": "nothing"} if is_wrong and so_far else {}
    line = replace(line, place=references.store(customer, "ADDRESS", place))
    return {"address": str(line), "address_lacks": lacking(place)}


def _without_chatter(part: str) -> str:
    """Chinese has spaces for commas, so masking may take in the words on either side of an address."""
    if part.isascii():
        return part
    unit = cues["unit"].search(fold(part))
    lead = fold(part)[: unit.start()] if unit else ""
    if (
        unit
        and (cues.has("as_well", lead) or not trimmed(lead))
        and not (cues.has("street", lead) or cues.has("town", lead))
    ):
        part = part[unit.start() :]
    first, *rest = part.split(" ")
    if rest and not (re.search(r"\d", first) or cues.has("street", fold(first)) or cues.has("town", fold(first))):
        return _without_chatter(" ".join(rest)) if _is_unit(rest[0]) else part
    chat = rest and cues.has("chatty", fold(rest[-1])) and not re.search(r"\d", rest[-1])
    return _without_chatter(" ".join([first, *rest[:-1]])) if chat else part


def _is_a_correction(part: str) -> bool:
    return cues.has("wrong_part", fold(part)) and not cues.has("town", fold(part)) and not part.isascii()


def _is_unit(part: str) -> bool:
    return cues.has("unit", fold(part)) and not any(map(str.isalpha, cues["unit"].sub("", fold(part))))


def _place_of(address: str) -> str:
    """Without its recipient and phone number, which are added again later."""
    spans = pii.find(address)
    place = next((span for span in spans if span.kind == pii.Kind.ADDRESS), None)
    return address[place.start : place.end] if place and len(spans) > 1 else address


def lacking(place: str) -> str:
    folded = fold(place)
    return "street" if not _has_street(folded) else "town" if not _has_town(folded) else "nothing"


def could_be_address(text: str) -> bool:
    folded = fold(text)
    beside_units = cues["unit"].sub("", folded)
    is_a_place = cues.has("street", folded) or _has_street(folded) or (_has_town(folded) and beside_units == folded)
    return is_a_place and not cues.has("chatty", folded)


def trimmed(text: str) -> str:
    """Without the words that people put around an address."""
    edge = rf"(?:{cues['address_chatter'].pattern}|[{SEPARATORS}.!。])*"
    folded = fold(text)
    start = len(re.match(edge, folded, re.ASCII)[0])  # type: ignore[index]
    end = next(
        at for at in range(start, len(text) + 1) if re.fullmatch(edge, folded[at:], re.ASCII) and _at_word(folded, at)
    )
    return text[start:end]


def _at_word(folded: str, at: int) -> bool:
    return not (folded[at - 1 : at].isalpha() and folded[at - 1 : at + 1].isascii() and folded[at : at + 1].isalpha())


def _is_refused(folded: str, mark: re.Match[str]) -> bool:
    before, after = folded[: mark.start()].rstrip(" 到去是"), folded[mark.end() :]
    said_before = any(match.end() == len(before) for match in cues["old_address_before"].finditer(before))
    return said_before or bool(re.match(r" (is|was) (wrong|old|my old)|(不对|错了|不住|是旧)", after))


def _outside(text: str, marks: list[re.Match[str]]) -> str:
    """What stands outside the masked values, less whatever trails an address that is turned down."""
    folded, pieces, position = fold(text), [], 0
    for mark in marks:
        pieces.append(text[position : mark.start()])
        trail = re.match(r"(, ?[A-Z][\w ]*?(?=,|\W*$| [a-z]))*", text[mark.end() :])
        position = mark.end() + (trail.end() if trail and _is_refused(folded, mark) else 0)
    return "\n".join([*pieces, text[position:]])


def _has_street(folded: str) -> bool:
    without_units = cues["postcode"].sub("", cues["unit"].sub("", folded))
    if not folded.isascii() and re.search(f"[{HAN}]", folded):
        return cues.has("street", re.sub("街道|^.*?[市县]", "", without_units)) and bool(
            re.search(r"[\d一二三四五六七八九十]|大厦|大学|村", folded)
        )
    return bool(re.search(r"\d\w* [a-z]{3}|[a-z]{3} \d", without_units)) or cues.has("street", without_units)


def _has_town(folded: str) -> bool:
    if re.search(f"[{HAN}]", folded):
        before_the_road = _street_of(cues["unit"].sub("", folded))[0]
        return cues.has("town", re.sub("小区|[a-z\\d]区|园区|校区|超市", "", folded)) or len(before_the_road) > 5
    after_street = cues["unit"].sub("", _street_of(folded)[1])
    return bool(re.search("[a-z]{3}", after_street)) or (cues.has("postcode", folded[3:]) and not _has_street(folded))


def _street_of(place: str) -> tuple[str, str]:
    """An English address up to the end of its street and flat, and the rest. For Chinese, what precedes the road."""
    folded = fold(place)
    street = cues["street"].search(folded)
    if re.search(f"[{HAN}]", folded):
        return place[: street.start() if street else 0], ""
    end = street.end() if street else len(place.partition(",")[0])
    if unit := cues["unit"].match(folded, len(folded) - len(folded[end:].lstrip(" ,."))):
        end = unit.end()
    return place[:end], place[end:]


def _join(place: str, part: str) -> str:
    """A whole address replaces. A street or a town alone takes its place in the address so far."""
    has_street, has_town = _has_street(fold(part)), _has_town(fold(part))
    if not place or (has_street and has_town):
        return part
    if not (has_street or has_town):
        return _with_scraps(place, part) if cues.has("unit", fold(part)) else f"{place}, {part}"
    if re.search(f"[{HAN}]", place):
        return _join_chinese(place, part, has_street)
    street, town = _street_of(place) if _has_street(fold(place)) else ("", f", {place}")
    if not has_street:
        return f"{street}, {part}".strip(SEPARATORS)
    unit = cues["unit"].search(fold(street))
    kept = f", {street[unit.start() : unit.end()]}" if unit and not cues.has("unit", fold(part)) else ""
    number = re.match(r"\d\w* ", street) if not re.search(r"\d", part) else None
    return f"{number[0] if number else ''}{part.lstrip('* ')}{kept}{town}"


def _join_chinese(place: str, part: str, is_street: bool) -> str:
    region = re.match(r"(.{1,12}?[省市县镇州]|.{1,6}?(?<!小)区)*", place)[0]  # type: ignore[index]
    if not is_street:
        return part + place[len(region) :]
    unit = cues["unit"].search(fold(place))
    same_road = part[:2] in place and unit and not cues.has("unit", fold(part))
    return region + part + (place[unit.start() :] if unit and same_road else "")


def _corrected(place: str, said: str) -> str:
    """ "125, not 152" and 是281号不是218号."""
    folded = fold(said)
    wrong = cues.value("wrong_part", folded)
    at = re.search(rf"(?<![a-z\d]){re.escape(folded[wrong])}(?![a-z\d])", fold(place)) if wrong else None
    if wrong is None or at is None:
        return _with_another_number(place, folded)
    others = said[: wrong.start] + " " * len(said[wrong]) + said[wrong.stop :]
    if re.search(r"\d", folded[wrong]):
        right = [
            word
            for word in re.findall(r"[A-Za-z]?\d+[A-Za-z]?", others)
            if word not in re.findall(r"\w+", place, re.ASCII)
        ]
    else:
        right = re.findall(rf"(?:(?<!不)是)([{HAN}]{{{len(said[wrong])}}})|(\w+),? (?:not|instead)", others)
        right = ["".join(each) for each in right]
    return place[: at.start()] + right[0] + place[at.end() :] if right else place


def _with_another_number(place: str, folded: str) -> str:
    """ "Typo, it's 1202" replaces the number with the same digits, the room's, or the only one of that length."""
    new = re.findall(r"\d+", folded)
    if len(new) != 1 or not cues.has("mistyped", folded) or _is_unit_word(folded):
        return place
    old = [each for each in re.finditer(r"\d+", place) if len(each[0]) == len(new[0])]
    swapped = [each for each in old if sorted(each[0]) == sorted(new[0])]
    old = swapped or (old[-1:] if cues.has("room_number", folded) else old)
    return place[: old[0].start()] + new[0] + place[old[0].end() :] if len(old) == 1 else place


def _is_unit_word(folded: str) -> bool:
    """Whether it names the part that its number is for."""
    return any(not each[0].strip().isdigit() for each in cues["unit"].finditer(folded))


def _with_scraps(place: str, said: str) -> str:
    """A flat, or a town and postcode, that masking left outside the address."""
    wrong = cues.value("wrong_part", fold(said))
    said = said[: wrong.start] + " " * len(said[wrong]) + said[wrong.stop :] if wrong else said
    for unit in cues["unit"].finditer(fold(said)) if place else ():
        place = _with_unit(place, re.sub(r",? (number|is|it'?s)\b", "", said[unit.start() : unit.end()]).strip())
    code = cues["postcode"].search(fold(said)) if place.isascii() and place else None
    if code and not cues.has("called_order", fold(said[: code.start()])) and fold(code[0]) not in fold(place):
        town = (
            re.search(r"([A-Z][a-z]+,? )+([A-Z]{2},? )?$", said[: code.start()]) if not _has_town(fold(place)) else None
        )
        old = cues["postcode"].search(fold(place), 3)
        new = said[town.start() if town else code.start() : code.end()]
        place = place[: old.start()] + new + place[old.end() :] if old else f"{place}{', ' if town else ' '}{new}"
    return place


def _with_unit(place: str, unit: str) -> str:
    """It takes the place of a flat of the same sort, and otherwise joins the address."""
    if re.search(f"[{HAN}]", place):
        return _with_chinese_unit(place, unit)

    def sort(text: str) -> str:
        return re.sub(r"apartment|flat|unit|#", "apt", re.sub(r"[\d .]|\b[a-z]\b|(?<=\d)[a-z]", "", fold(text)))

    for old in cues["unit"].finditer(fold(place)):
        if sort(old[0]) == sort(unit):
            return place[: old.start()] + unit + place[old.end() :]
    street, town = _street_of(place)
    return f"{street}, {unit}{town}"


def _with_chinese_unit(place: str, unit: str) -> str:
    """Building, entrance, floor and room are each replaced or added."""
    if name := re.search(rf"[ ,，]+[{_surnames()}][{HAN}]{{1,2}}收?$", place):
        return _with_chinese_unit(place[: name.start()], unit) + name[0]
    tail = re.search(rf"(?:{'|'.join(CHINESE_UNITS)}|[ ,，-])*$", place)
    start = tail.start() if tail else len(place)
    found = [re.search(part, unit) or re.search(part, place[start:]) for part in CHINESE_UNITS]
    return place[:start] + "".join(each[0] for each in found if each)


def _recipient(text: str, marks: list[re.Match[str]]) -> str:
    """One who is called so, or a name that stands right beside the address or the phone number."""
    if place := cues.value("recipient", fold(text)):
        return text[place]
    name, chinese = r"[A-Z][a-z'’-]+(?: [A-Z][a-z'’.-]*){1,2}", rf"[{_surnames()}][{HAN}]{{1,2}}?"
    beside = (
        rf"(?:\b(?:to|for)|:|^) ?({name}),? (?:at )?\[(?:ADDRESS|PHONE)",
        rf"\],? (?:for |to )?({name}),? (?:\[PHONE|phone|tel)",
        rf"(?:^|[\s,，:：\]给])({chinese})收?(?=[\s,，]*(?:电话|手机号?)?[:：]?\s*\[(?:PHONE|ADDRESS)|$)",
    )
    found = re.search("|".join(beside), text) if marks else None
    return next(filter(None, found.groups())) if found else ""


@cache
def _surnames() -> str:
    return "".join(cues.entries("words", "surnames"))


def _before_the_old_one(place: str) -> str:
    """Masking may run on into the address that is being turned down."""
    old = (match for match in cues["old_address_before"].finditer(fold(place)) if not match[0].isascii())
    return next((place[: match.start()].rstrip() for match in old if place[match.start() - 1] == " "), place)
