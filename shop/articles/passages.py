"""Cut an article into passages, each short enough to embed whole and to quote in a chat."""

import re
from collections.abc import Iterator

PASSAGE_BYTES = 520  # In UTF-8, about 90 English words or 170 Chinese characters.

# From the best place to cut to the worst: paragraph, line, sentence, clause, word, character.
_BREAKS = [
    re.compile(pattern)
    for pattern in (r"(?<=\n\n)", r"(?<=\n)", r"(?<=[。！？])|(?<=[.!?] )", r"(?<=[，；])|(?<=[,;] )", r"(?<= )", "")
]


def split(body: str) -> list[str]:
    passages = [""]
    for piece in _pieces(body, 0):
        if not _fits(passages[-1] + piece):
            passages.append("")
        passages[-1] += piece
    return [passage.strip() for passage in passages if passage.strip()]


def _pieces(text: str, level: int) -> Iterator[str]:
    if _fits(text):
        yield text
    else:
        for piece in _BREAKS[level].split(text):
            yield from _pieces(piece, level + 1)


def _fits(text: str) -> bool:
    return len(text.encode()) <= PASSAGE_BYTES
