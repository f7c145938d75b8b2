"""Cuts a message into sentences and clauses, and finds whom each speaks of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from memory import grammar

LONGEST_CLAUSE = 400
MOST_CLAUSES = 40
MOST_ADVERBS = 6


@dataclass(frozen=True)
class Passage:
    """Patterns read `folded`; values are cut from `original`, at the same offsets."""

    original: str
    folded: str

    @classmethod
    def of(cls, text: str) -> "Passage":
        text = re.sub(r"[^\S\n]+", " ", text)
        return cls(text, grammar.fold(text))

    def cut(self, start: int, end: int | None = None) -> "Passage":
        return Passage(self.original[start:end], self.folded[start:end])

    def trimmed(self) -> "Passage":
        """Without the courtesies and punctuation around it."""
        start = grammar.cue("lead_in", within=r"[\s,:]*%s*").match(self.folded)
        return self.cut(start.end() if start else 0).without_trailer()

    def without_trailer(self) -> "Passage":
        end = grammar.cue("trailer", within=r"""%s{0,4}[^\w\])%%"]{0,12}$""").search(self.folded)
        return self.cut(0, end.start() if end else None)

    def split(self, cue: str, *, keep_ends: bool = False) -> Iterator["Passage"]:
        start = 0
        for boundary in [*grammar.cue(cue).finditer(self.folded), None]:
            end = None if boundary is None else boundary.end() if keep_ends else boundary.start()
            if (piece := self.cut(start, end)).folded.strip():
                yield piece.cut(len(piece.folded) - len(piece.folded.lstrip()))
            start = boundary.end() if boundary else start


@dataclass(frozen=True)
class Opening:
    """A place where a statement may begin. Its predicate starts at `end`."""

    start: int
    end: int
    subject: str | None = None  # None when it is left out; "earlier" for "she"


def sentences(text: str) -> Iterator[Passage]:
    return Passage.of(text).split("sentence_end", keep_ends=True)


def clauses(sentence: Passage) -> Iterator[Passage]:
    return (clause.cut(0, LONGEST_CLAUSE) for clause in islice(sentence.split("clause_end"), MOST_CLAUSES))


def mentions(folded: str) -> list[Opening]:
    """Each person named, in order. "My daughter" is not also a mention of "my"."""
    found: list[Opening] = []
    for kind in ("relative", "self", "earlier"):
        for match in grammar.cue(kind, section="subjects").finditer(folded):
            if not any(match.start() < other.end and other.start < match.end() for other in found) or (
                kind == "self" and _includes_relative(match, found)
            ):
                found.append(Opening(*match.span(), _relative(match[0]) if kind == "relative" else kind))
    return sorted(found, key=lambda opening: opening.start)


def openings(folded: str) -> list[Opening]:
    named = mentions(folded)
    lead_in = grammar.cue("lead_in", within=r"\W*%s*").match(folded)
    bare = {0, lead_in.end() if lead_in else 0} | {mark.end() for mark in re.finditer(r"[,:] ?", folded)}
    unnamed = [Opening(at, at) for at in bare - {opening.start for opening in named}]
    return sorted(named + unnamed, key=lambda opening: opening.start)


def predicate_starts(folded: str, start: int) -> list[int]:
    """Where the verb may be: after each of the adverbs that follow the subject. The furthest comes first."""
    starts = [start + folded.startswith(" ", start)]
    adverb = grammar.cue("one_adverb", section="macros", within="%s ?")
    while len(starts) <= MOST_ADVERBS and (skipped := adverb.match(folded, starts[0])):
        starts.insert(0, skipped.end())
    return starts


def _includes_relative(match: re.Match[str], relatives: list[Opening]) -> bool:
    """我和老公 is "we"."""
    return any(match.start() < other.start and other.end <= match.end() for other in relatives)


def _relative(mention: str) -> str:
    words = grammar.relatives()
    return words[max((word for word in words if word in mention.casefold()), key=len, default="relative")]
