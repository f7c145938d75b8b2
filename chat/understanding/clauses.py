"""Cuts a message into clauses, and takes out the requests that it says it is not making."""

import re
from dataclasses import dataclass
from functools import cache

from chat.understanding import cues

# After punctuation (but not within 3.50 or 1,000), and at a space between Chinese characters.
BREAK = re.compile(r"(?<=[!?;。！？；，\n])|(?<=[,.])(?![\d.])|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
EDGES = " ,.;!。、，！；\n"


@dataclass(frozen=True)
class Clause:
    text: str
    further: bool  # opened by "also", "顺便" or the like

    @property
    def asks(self) -> bool:
        """Whether it is put as a request, rather than as the reason for one."""
        return cues.has("clauses.request", cues.plain(self.text))

    @property
    def conditional(self) -> bool:
        return cues.has("clauses.condition", cues.plain(self.text))


def split(text: str) -> list[Clause]:
    clauses, further = [], False
    for stretch in _around(cues.cue("clauses.further"), text):
        for piece in BREAK.split(stretch):
            if any(character.isalnum() for character in piece):
                clauses.append(Clause(piece.strip(EDGES), further))
                further = False
        further = bool(clauses)
    return clauses


def without_negated(text: str) -> tuple[str, tuple[str, ...]]:
    """The text without its negated requests, and their intents."""
    negated, plain, names = [], cues.plain(text), cues.table("names")
    for intent, name in names.items():
        if name.search(plain) and len(rest := _around(_negation(name.pattern), text)) > 1:
            removed = " ".join(found[0] for found in _negation(name.pattern).finditer(cues.plain(text)))
            text = ", ".join(filter(None, (piece.strip(EDGES) for piece in rest)))
            negated += [intent, *(other for other in names if _joined(names[other].pattern).search(removed))]
    return text, tuple(dict.fromkeys(negated))


def _around(pattern: re.Pattern[str], text: str) -> list[str]:
    edges = [0, *(edge for span in cues.locate(pattern, text) for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


@cache
def _negation(name: str) -> re.Pattern[str]:
    before, after, tail = (cues.cue(f"negation.{part}").pattern for part in ("before", "after", "tail"))
    more = _joined("|".join(each.pattern for each in cues.table("names").values())).pattern
    return re.compile(f"(?:{before})(?:{name})(?:{more})*(?:{tail})?|(?:{name})(?:{after})", re.ASCII)


@cache
def _joined(name: str) -> re.Pattern[str]:
    """A further request under the same negation: "no refund or exchange"."""
    return re.compile(f"(?:{cues.cue('negation.joiner').pattern})(?:{name})", re.ASCII)
