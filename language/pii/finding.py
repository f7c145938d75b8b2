"""Run the finders in turn. What one of them has claimed is blanked out for the rest."""

import re
from collections.abc import Collection, Iterable, Mapping

from language.pii import addresses_en, addresses_zh, cards, credentials, identifiers, numbers
from language.pii.folding import fold
from language.pii.spans import REFERENCE, Kind, Span

_BLANK = "\0"
_FINDERS = (
    identifiers.find_emails,
    identifiers.find_ibans,
    cards.find,
    credentials.find,
    identifiers.find_documents,
    numbers.find,
    addresses_zh.find,
    addresses_en.find,
)
# Shorter order numbers are never mistaken for personal data, but may well equal a house number or a PIN.
_SHORTEST_KEPT = 7
_TOKEN = re.compile(r"[A-Za-z0-9]++(?:-[A-Za-z0-9]++)*+")


def find(text: str, keep: Collection[str] = ()) -> list[Span]:
    """The personal data in `text`, in order and without overlaps. `keep` lists order and tracking numbers."""
    rest = REFERENCE.sub(lambda mark: _BLANK * len(mark[0]), fold(text))
    found: list[Span] = []
    for finder in _FINDERS:
        if not rest.strip(_BLANK + " ,;\n"):
            break
        spans = list(finder(rest))
        found += spans
        rest = _blank(rest, spans)
        if finder is identifiers.find_emails:  # 13800001111@example.com is an address even if it starts like an order
            rest = _blank_kept(rest, keep)
    found += credentials.find_nearby(rest, set(map(compact, keep)))
    return sorted(found, key=lambda span: span.start)


def numbers_in(text: str, spans: list[Span]) -> set[str]:
    """What, in these spans, could be an order or tracking number: a whole span, or a word that overlaps one."""
    spans = [span for span in spans if span.kind is not Kind.EMAIL]
    if not spans:
        return set()
    text = fold(text)
    blanked = _blank(text, spans)
    words = {word[0] for word in _TOKEN.finditer(text) if _BLANK in blanked[word.start() : word.end()]}
    words |= {text[span.start : span.end] for span in spans if span.kind is not Kind.ADDRESS}
    shortest = 3 if any(span.kind in (Kind.PASSWORD, Kind.CODE) for span in spans) else _SHORTEST_KEPT
    return {word for word in words if len(compact(word)) >= shortest and re.search("[0-9]", word)}


def replace(text: str, spans: Iterable[Span], marks: Mapping[Span, str]) -> str:
    """Each span becomes its mark, or its bare kind if it has none."""
    pieces, position = [], 0
    for span in spans:
        pieces += [text[position : span.start], marks.get(span, f"[{span.kind}]")]
        position = span.end
    return "".join([*pieces, text[position:]])


def compact(number: str) -> str:
    return re.sub(r"[ -]", "", number).upper()


def _blank(text: str, spans: Iterable[Span]) -> str:
    spans = list(spans)
    return replace(text, spans, {span: _BLANK * (span.end - span.start) for span in spans})


def _blank_kept(text: str, keep: Collection[str]) -> str:
    for number in map(compact, keep):
        if len(number) >= _SHORTEST_KEPT:
            spelled = "[ -]?".join(map(re.escape, number))
            text = re.sub(rf"(?i)(?<![0-9]){spelled}(?![0-9])", lambda kept: _BLANK * len(kept[0]), text)
    return text
