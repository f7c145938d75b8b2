"""Cuts a plain text into clauses, and takes out the requests that it says it is not making."""

import re
from dataclasses import dataclass
from functools import cache

from chat.understanding import cues

# After punctuation (but not within 3.50 or 1,000), and at a space between Chinese characters.
BREAK = re.compile(r"(?<=[!?;。\n])|(?<=[,.])(?!\d)|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
EDGES = " ,.;!。、\n"


@dataclass(frozen=True)
class Clause:
    text: str
    further: bool  # opened by "also", "顺便" or the like

    @property
    def asks(self) -> bool:
        """Whether it is put as a request, rather than as the reason for one."""
        return (self.further or cues.has("clauses.request", self.text)) and not self.conditional

    @property
    def conditional(self) -> bool:
        return cues.has("clauses.condition", self.text)


def split(text: str) -> list[Clause]:
    clauses, further = [], False
    for sentence in BREAK.split(text):
        for index, piece in enumerate(cues.cue("clauses.further").sub("\0", sentence).split("\0")):
            further = further or index > 0
            if any(character.isalpha() for character in piece):
                clauses.append(Clause(piece.strip(EDGES), further))
                further = False
    return clauses


def without_negated(text: str) -> tuple[str, tuple[str, ...]]:
    """The text without its negated requests, and their intents."""
    negated = []
    for intent, name in cues.table("names").items():
        if name.search(text):
            text, count = _negation(name.pattern).subn(", ", text)
            negated += [intent] if count else []
    return text.strip(EDGES), tuple(negated)


@cache
def _negation(name: str) -> re.Pattern[str]:
    before, after, tail = (cues.cue(f"negation.{part}").pattern for part in ("before", "after", "tail"))
    return re.compile(f"(?:{before})(?:{name})(?:{tail})?|(?:{name})(?:{after})", re.ASCII)
