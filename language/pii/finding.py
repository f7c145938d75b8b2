"""Run the finders in turn. What one of them has claimed is blanked out for the rest."""

import re
from collections.abc import Collection, Iterable

from language.pii import addresses_en, addresses_zh, credentials, identifiers, numbers
from language.pii.folding import fold
from language.pii.spans import REFERENCE, Span

_BLANK = "\0"
_FINDERS = (
    identifiers.find_emails,
    credentials.find,
    identifiers.find_ibans,
    identifiers.find_documents,
    numbers.find,
    addresses_zh.find,
    addresses_en.find,
)
# Shorter order numbers are never mistaken for personal data, but may well equal a house number or a PIN.
_SHORTEST_KEPT = 7


def find(text: str, keep: Collection[str] = ()) -> list[Span]:
    """The personal data in `text`, in order and without overlaps. `keep` lists order and tracking numbers."""
    rest = REFERENCE.sub(lambda mark: _BLANK * len(mark[0]), fold(text))
    found: list[Span] = []
    for finder in _FINDERS:
        spans = list(finder(rest))
        found += spans
        rest = _blank(rest, spans)
        if finder is identifiers.find_emails:  # 13800001111@example.com is an address even if it starts like an order
            rest = _blank_kept(rest, keep)
    return sorted(found, key=lambda span: span.start)


def _blank(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for span in spans:
        characters[span.start : span.end] = _BLANK * (span.end - span.start)
    return "".join(characters)


def _blank_kept(text: str, keep: Collection[str]) -> str:
    for number in keep:
        characters = re.sub(r"[ -]", "", number)
        if len(characters) >= _SHORTEST_KEPT:
            spelled = "[ -]?".join(map(re.escape, characters))
            text = re.sub(rf"(?i)(?<![0-9]){spelled}(?![0-9])", lambda kept: _BLANK * len(kept[0]), text)
    return text
