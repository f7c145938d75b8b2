"""Passwords, PINs and one-time codes. They have no form of their own, so the sentence must name them."""

import re
from collections.abc import Iterator

from language.pii.spans import Kind, Span
from language.pii.vocabulary import words

_PASSWORD = re.compile(
    rf"{words('password')}(?: {words('password_owner')})? ?(?P<link>(?:(?:{words('becomes')}|[:=,-]) ?){{0,4}}+)\n?"
    r"""(?:"(?P<quoted>[^"\n\0]{1,128})"|(?P<value>[!-~]{3,128}))"""
)
_PASSWORD_FIRST = re.compile(rf"(?<![!-~])(?P<value>[!-~]{{4,128}}+) ?{words('is_my')} ?{words('password')}")
_ORDINARY = re.compile(words("said_of_passwords"))
# "Enter your password to continue", "To reset your password: open Settings"
_WHICH = rf"(?: ?{words('which_password')}){{0,3}} ?{words('password')}"
_INSTRUCTION = re.compile(
    rf"(?:{words('uses_password')}{_WHICH} to (?=[a-z]+(?![!-~])|[a-z]+[.,;?](?![!-~]))"
    rf"|{words('resets_password')}{_WHICH} ?:\s?(?=[A-Za-z][a-z]+(?: [A-Za-z\"]| ?[一-鿿])))"
)
_LINK_TO_A_PAGE = re.compile(r"https?://|www\.")
_LENGTH_RULE = re.compile(r"[0-9]{1,2}[-~][0-9]{1,2}(?![!-~])")  # "the password is 8-20 characters"
_DIGITS = r"(?P<value>(?<![0-9])(?:[0-9]{3}[ -][0-9]{3}|[0-9](?: [0-9]){3,7}|[0-9]{3,8})(?![0-9]))"
_NO_UNIT = rf"(?! ?{words('unit')})"
_LINK = rf"(?:{words('filler')}|{words('code_link')}|[ :=,#\"'-]){{0,12}}+"
_CODES = (
    re.compile(rf"{words('code')}{_LINK}{_DIGITS}{_NO_UNIT}"),
    re.compile(
        rf"{words('code')}{_LINK}(?P<value>(?=[A-Za-z]{{0,7}}[0-9])[A-Za-z0-9]{{4,8}})(?![A-Za-z0-9]){_NO_UNIT}"
    ),
    re.compile(rf"{_DIGITS} ?{words('is_my')} ?{words('code')}"),
)


def find(text: str) -> Iterator[Span]:
    codes = (Span(Kind.CODE, *match.span("value")) for pattern in _CODES for match in pattern.finditer(text))
    end = 0
    for span in sorted([*_passwords(text), *codes], key=lambda span: (span.start, -span.end)):
        if span.start >= end:
            end = span.end
            yield span


def _passwords(text: str) -> Iterator[Span]:
    position, prose = 0, {instruction.end() for instruction in _INSTRUCTION.finditer(text)}
    while match := _PASSWORD.search(text, position):
        position = match.end("link")
        if match["quoted"]:
            yield Span(Kind.PASSWORD, *match.span("quoted"))
            continue
        if match.start("value") in prose or _LINK_TO_A_PAGE.match(match["value"]):
            continue
        value = match["value"].rstrip(".,;?")
        announced = match["link"].strip(" ,-") and not _ORDINARY.match(value)
        if (
            len(value) >= 3
            and not _LENGTH_RULE.match(text, match.start("value"))
            and (announced or _looks_secret(value))
        ):
            yield Span(Kind.PASSWORD, match.start("value"), match.start("value") + len(value))
    for match in _PASSWORD_FIRST.finditer(text):
        if _looks_secret(match["value"]):
            yield Span(Kind.PASSWORD, *match.span("value"))


def _looks_secret(value: str) -> bool:
    return len(value) >= 4 and bool(re.search(r"[0-9@#$%^&*_]|[a-z][A-Z]", value))
