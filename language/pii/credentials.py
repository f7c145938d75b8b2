"""Passwords, passphrases, PINs and codes. They have no form of their own, so the message must name them.

`find` takes whatever stands in the place of the secret, as in "my password is swordfish". `find_nearby` runs after
every other finder, and takes what is left near the name and looks like a secret, however the sentence is built.
"""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, takewhile

from language.pii.spans import Kind, Span
from language.pii.vocabulary import words

_NAME = rf"(?:{words('passphrase')}|{words('password')})"
_PHRASE = re.compile(words("passphrase"))
_QUOTED = r"""(?P<quote>["'`])(?P<quoted>(?:(?!(?P=quote))[^\n\0]){1,128})(?P=quote)(?![A-Za-z])"""
_CHINESE = r"[一-鿿]{2,20}+(?:(?: [一-鿿]{2,3}+){2,23})?[A-Za-z0-9]{0,20}"
_VALUE = rf"(?:{_QUOTED}|(?P<value>[!-~]{{1,128}})|(?P<chinese>{_CHINESE}))"
_LINK = rf"(?P<link>(?:(?:{words('becomes')}|{words('changed_from')}|'s|[:=,(-]) ?){{0,4}}+)\n?"
_AFTER_NAME = re.compile(rf"{_NAME}(?: ?{words('password_owner')}){{0,2}}+ ?{_LINK}{_VALUE}")
_NEXT_VALUE = re.compile(rf"[ ,]{{0,2}}(?P<link>{words('then_becomes')} ?:? ?){_VALUE}")
_WHICH = rf"(?: ?{words('which_password')}){{0,3}} ?{_NAME}"
_BEFORE_NAME = re.compile(
    rf"(?:(?:^|[,.!?;:] ?|\n|{words('types')} ?)(?:{_QUOTED}|"
    rf"(?P<value>(?!{words('function_word')} )[!-~]{{4,128}}+(?: [a-z]{{3,20}}+){{0,6}}?)))"
    rf",? ?{words('is_the')}{_WHICH}(?! ?{words('password_thing')})"
)
# "Enter your password to continue", "To reset your password: open Settings"
_INSTRUCTION = re.compile(
    rf"{words('uses_password')}{_WHICH} to (?=[a-z]+(?![!-~])|[a-z]+[.,;?](?![!-~]))"
    rf"|{words('resets_password')}(?! my){_WHICH} ?:\s?(?=[A-Za-z][a-z]+(?: [A-Za-z\"]| ?[一-鿿])|[一-鿿])"
)
_FAULT = re.compile(words("said_of_passwords"))
_FUNCTION_WORD = re.compile(words("function_word"))
_INFLECTED = re.compile(r"[A-Za-z]+(?:ed|ing|ly)")
_THING = re.compile(words("password_thing"))
_ORDINARY = re.compile("|".join(each.pattern for each in (_FAULT, _FUNCTION_WORD, _THING, _INFLECTED)))
_FAILS = re.compile(rf" {words('fails')}")
_WITH = re.compile(rf"{words('types')}(?: ?{words('which_password')}){{0,2}} ?\Z")
_CLAUSE = re.compile(rf"(?:(?!{words('ends_clause')})[A-Za-z0-9'-]{{1,30}}+ ?){{1,24}}")
_NO_SECRET = re.compile(
    rf"https?://|www\.|[0-9]{{1,2}}(?:[-~][0-9]{{1,2}})?\+?$|[0-9]{{1,4}}-?{words('measure')}$"
    r"|[$£€][0-9.,]+$|[0-9]{1,4}[/:.-][0-9]{1,2}(?:[/:.-][0-9]{1,4})?(?i:[ap]m)?$"
)

_DIGIT = words("digit")
_DIGITS = (
    r"(?P<value>(?<![0-9])(?:[0-9]{3}[ -][0-9]{3}|[0-9](?:[ -][0-9]){2,7}|[0-9]{3,8})(?![0-9])"
    rf"|{_DIGIT}(?:[ ,-]{{0,2}}{_DIGIT}){{2,7}})"
)
_NO_UNIT = rf"(?! ?{words('unit')})"
_CODE_NAME = rf"(?:(?P<card>{words('card_code')})|{words('code')})"
_CODE_LINK = rf"(?:{words('filler')}|{words('code_link')}|[ :=,#\"'-]){{0,12}}+"
_CODES = (
    re.compile(rf"{_CODE_NAME}{_CODE_LINK}{_DIGITS}{_NO_UNIT}"),
    re.compile(
        rf"{_CODE_NAME}{_CODE_LINK}(?P<value>(?=[A-Za-z]{{0,7}}[0-9])[A-Za-z0-9]{{4,8}})(?![A-Za-z0-9-]){_NO_UNIT}"
    ),
)

_ANY_NAME = re.compile(rf"{_CODE_NAME}|(?P<password>{_NAME})")
_CARD, _CARD_PART = re.compile(words("card_word")), re.compile(words("card_part"))
_INSISTS = re.compile(rf"{words('insists')} \Z")
_WORD = re.compile(r"[A-Za-z0-9@#$%&*_][!#-&*+\--9=?-Z^_a-z~]*+")
_NUMBER = re.compile(rf"(?<![A-Za-z0-9$¥£€#*])(?<![0-9][.,:/ -]){_DIGITS}(?![A-Za-z%]|[.,:/ -][0-9]){_NO_UNIT}")
_CALLED_OTHERWISE = re.compile(
    rf"(?:{words('order')}|{words('not_secret')})(?:{words('filler')}|[ :#.\"'(-]){{0,8}}+\Z|(?:https?:|www\.)[!-~]*\Z"
)
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_TYPED = re.compile(rf"(?:{words('types')}|{words('becomes')}|{words('changed_from')}) ?\Z")
_REACH = 100
_LENGTHS = (("card", Kind.CODE, (3, 4, 6)), ("code", Kind.CODE, range(4, 9)), ("password", Kind.PASSWORD, range(6, 9)))


def find(text: str) -> Iterator[Span]:
    if not _ANY_NAME.search(text):
        return iter(())
    codes = (Span(Kind.CODE, *match.span("value")) for pattern in _CODES for match in pattern.finditer(text))
    return _without_overlaps([*_after_the_name(text), *_before_the_name(text), *codes])


def find_nearby(text: str, keep: Collection[str]) -> Iterator[Span]:
    """`keep` lists the customer's order numbers, in upper case and without dashes."""
    names = _names(text)
    if not any(names.values()):
        return iter(())
    return _without_overlaps(
        span
        for span in chain(_words_near(text, names["password"]), _numbers_near(text, names))
        if text[span.start : span.end].replace("-", "").lstrip("#").upper() not in keep
        and not _CALLED_OTHERWISE.search(_before(text, span.start))
    )


def _names(text: str) -> dict[str, list[int]]:
    """Where each kind of secret is named. A card's code has too many names to list, so any two halves of one count."""
    names: dict[str, list[int]] = {"card": [], "code": [], "password": []}
    for name in _ANY_NAME.finditer(text):
        names["password" if name["password"] else "card" if name["card"] else "code"].append(name.start())
    if cards := [card.start() for card in _CARD.finditer(text)]:
        parts = [part.start() for part in _CARD_PART.finditer(text) if _is_near(cards, part.start())]
        names["card"] = sorted(names["card"] + parts)
    return names


def _is_near(places: list[int], position: int) -> bool:
    return bisect(places, position - _REACH) < bisect(places, position + _REACH)


def _before(text: str, position: int) -> str:
    return text[max(0, position - 40) : position]


def _words_near(text: str, names: list[int]) -> Iterator[Span]:
    for word in _WORD.finditer(text):
        start, value = word.start(), word[0].rstrip(".?-/")
        if len(value) < 6 or not _is_near(names, start):
            continue
        # A plain word stands out only among Chinese, or as what the customer is sure that they typed.
        stands_out = re.search("[一-鿿]", text[start - 1 : start]) or _INSISTS.search(_before(text, start))
        is_plain = value.isalpha() and not _ORDINARY.fullmatch(value)
        if _is_mixed(value) or (stands_out and is_plain):
            yield Span(Kind.PASSWORD, start, start + len(value))


def _numbers_near(text: str, names: dict[str, list[int]]) -> Iterator[Span]:
    for number in _NUMBER.finditer(text):
        if _YEAR.fullmatch(number[0]) and not _TYPED.search(_before(text, number.start())):
            continue
        length = len(re.findall(rf"[0-9]|{_DIGIT}", number[0]))
        for name, kind, lengths in _LENGTHS:
            if length in lengths and _is_near(names[name], number.start()):
                yield Span(kind, *number.span())


def _after_the_name(text: str) -> Iterator[Span]:
    position, prose = 0, {instruction.end() for instruction in _INSTRUCTION.finditer(text)}
    while name := _AFTER_NAME.search(text, position):
        position, phrase = name.end("link"), bool(_PHRASE.match(name[0]))
        match: re.Match[str] | None = name
        # "from one to another", "was one, now another"
        while match and match.end("link") not in prose and (span := _secret(match, phrase=phrase)):
            yield span
            position = span.end
            match = _NEXT_VALUE.match(text, span.end + bool(match["quoted"]))


def _secret(match: re.Match[str], *, phrase: bool) -> Span | None:
    if match["quoted"]:
        return Span(Kind.PASSWORD, *match.span("quoted"))
    start, announced = match.end("link") + (match.string[match.end("link")] == "\n"), match["link"].strip(" ,(-")
    if chinese := match["chinese"]:
        is_prose = _FUNCTION_WORD.search(chinese) or _FAULT.search(chinese)
        return Span(Kind.PASSWORD, start, match.end()) if announced and not is_prose else None
    value = match["value"].rstrip(".,;?" if "(" in match["value"] else ".,;?)")
    if _NO_SECRET.match(value) or _NO_SECRET.match(value.rstrip("!")):
        return None
    if len(value) >= 4 and (_is_mixed(value) or value.isdigit() or not re.fullmatch(r"[A-Za-z'/-]+!*", value)):
        return Span(Kind.PASSWORD, start, start + len(value)) if announced or re.search("[0-9@$%*_]", value) else None
    if not (clause := _CLAUSE.match(match.string, start)):
        return None
    said = _secret_words(clause[0].split(), phrase=phrase)
    end = start + len(" ".join(said))
    if not announced:  # "the password tangerine doesn't work", but not "the password reset doesn't work"
        stands_alone = _FAILS.match(match.string, end) or _WITH.search(_before(match.string, match.start()))
        if not (len(said) >= 3 if phrase else len(said) == 1 and stands_alone) or _THING.match(value):
            return None
    return Span(Kind.PASSWORD, start, end) if end - start >= 3 else None


def _secret_words(clause: list[str], *, phrase: bool) -> list[str]:
    """Which of the words after "my password is" are the password. None, if they say what is wrong with it."""
    plain = list(takewhile(lambda word: not _FUNCTION_WORD.fullmatch(word), clause))
    faults = [bool(_FAULT.fullmatch(word)) for word in clause[:3]]
    if (phrase or clause[0].lower() == "i") and len(clause) >= 4 and not any(faults[:2]):
        return clause  # a passphrase may be a whole sentence
    if faults[0] or (len(clause) > 1 and _INFLECTED.fullmatch(clause[0])):
        return plain if len(plain) >= 3 and not any(faults[1:]) else []  # "correct horse battery staple"
    return plain


def _before_the_name(text: str) -> Iterator[Span]:
    for match in _BEFORE_NAME.finditer(text):
        if match["quoted"]:
            yield Span(Kind.PASSWORD, *match.span("quoted"))
        elif not any(_FUNCTION_WORD.fullmatch(word) or _FAULT.fullmatch(word) for word in match["value"].split()):
            yield Span(Kind.PASSWORD, match.start("value"), match.start("value") + len(match["value"].rstrip(",")))


def _is_mixed(value: str) -> bool:
    """Letters with digits or symbols, as no ordinary word has them."""
    return bool(re.search("[A-Za-z]", value) and re.search(r"[0-9@#$%^&*_]|!.*[A-Za-z]", value)) and not (
        _NO_SECRET.match(value)
    )


def _without_overlaps(spans: Iterable[Span]) -> Iterator[Span]:
    end = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= end:
            end = span.end
            yield span
