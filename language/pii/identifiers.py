"""Identifiers with letters in them: e-mail addresses, IBANs, passports and driving licences."""

import re
from collections.abc import Iterator

from stdnum import iban

from language.pii.spans import Kind, Span
from language.pii.vocabulary import words

_LETTER = "A-Za-z0-9À-ɏ"
_AT = r"(?: ?@ ?| ?[(\[]at[)\]] ?)"
_DOT = r"(?:\.|。(?=(?:com|cn|net|org)(?![a-z]))| ?[(\[]dot[)\]] ?)"
_EMAIL = re.compile(
    rf"(?<![{_LETTER}])[{_LETTER}_][{_LETTER}._%+'-]{{0,63}}+{_AT}"
    rf"(?:[{_LETTER}-]{{1,63}}+{_DOT}){{1,5}}[A-Za-z]{{2,24}}"
)
_IBAN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}[0-9]{2}(?:[ -]?[A-Za-z0-9]){11,30}")
_CALLED_IBAN = re.compile(r"(?i)iban[^0-9\0]{0,20}$")
_SHORTEST_IBAN = 15
_DOCUMENT = re.compile(
    rf"{words('document')}(?:{words('filler')}|[ :#.,'-]){{0,8}}+"
    r"(?P<value>(?=[A-Za-z -]{0,6}[0-9]{3})(?:[A-Za-z]{1,5}[ -]?)?[0-9][A-Za-z0-9-]{4,20}(?:\([0-9A]\))?)"
)


def find_emails(text: str) -> Iterator[Span]:
    return (Span(Kind.EMAIL, *match.span()) for match in _EMAIL.finditer(text))


def find_documents(text: str) -> Iterator[Span]:
    """Document numbers have no common form, so only those that the sentence names are found."""
    for match in _DOCUMENT.finditer(text):
        if not match["value"].replace("-", "").isdigit():  # plain numbers may go on after a space: see numbers.py
            yield Span(Kind.ID, *match.span("value"))


def find_ibans(text: str) -> Iterator[Span]:
    position = 0
    while match := _IBAN.search(text, position):
        start = match.start()
        length = _iban_length(match[0], named=bool(_CALLED_IBAN.search(text[max(0, start - 24) : start])))
        if length:
            yield Span(Kind.BANK, start, start + length)
        position = start + (length or 4)


def _iban_length(candidate: str, *, named: bool) -> int:
    """The candidate may run on into the next words. A mistyped IBAN counts if the sentence calls it one."""
    groups = [group for group in re.finditer(r"[A-Za-z0-9]+", candidate) if group.end() >= _SHORTEST_IBAN]
    valid = [group.end() for group in groups if iban.is_valid(candidate[: group.end()], check_country=False)]
    mistyped = [group.end() for group in groups if named and not group[0].isalpha()]
    return max(valid or mistyped, default=0)
