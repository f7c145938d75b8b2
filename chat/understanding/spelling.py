"""Mends a slip of the fingers in the English words that matter most: those of keywords.txt, and products."""

import re
from functools import cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from language import thesaurus

KEYWORDS = Path(__file__).parent / "keywords.txt"
WORD = re.compile(r"[a-z]{3,}")
# Short words have too many real neighbours: "older" is no slip for "order".
SHORTEST_WITH_A_LETTER_MORE_OR_LESS, SHORTEST_WITH_A_WRONG_LETTER = 5, 7


def mend(text: str) -> str:
    return WORD.sub(lambda word: _mended(word[0]), text)


def _mended(word: str) -> str:
    known = _by_first_letter().get(word[0], ())
    if word in known:
        return word
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=1)
    return next((right for right, _, _ in near if _is_slip(word, right)), word)


def _is_slip(word: str, right: str) -> bool:
    if len(word) != len(right):
        return min(len(word), len(right)) >= SHORTEST_WITH_A_LETTER_MORE_OR_LESS
    return sorted(word) == sorted(right) or len(word) >= SHORTEST_WITH_A_WRONG_LETTER


@cache
def _by_first_letter() -> dict[str, list[str]]:
    known: dict[str, list[str]] = {}
    for word in [*KEYWORDS.read_text(encoding="utf-8").split(), *filter(WORD.fullmatch, thesaurus.names())]:
        known.setdefault(word[0], []).append(word)
    return known
