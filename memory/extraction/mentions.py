"""The people whom a text names."""

import re
from dataclasses import dataclass
from functools import cache

from language.data import LANGUAGES, fold
from memory import catalogue
from memory.extraction.cues import CUES

SELF, PRONOUN, STRANGER = "self", "pronoun", "stranger"
FRIEND = "friend"  # has a label, for stored memories, but is no relative
# "My 5 year old son" and 我家儿子 name one person, not two.
OWNER = r"(?:\b(?:my|our) (?:[\w-]+[ -](?:years?|months?)[ -]old |teenage |elderly |best )?|[我俺]们?家?的?)?"


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    who: str  # a subject, PRONOUN or STRANGER

    @property
    def is_relative(self) -> bool:
        return self.who not in (SELF, PRONOUN, STRANGER, FRIEND)

    @property
    def kind(self) -> str:
        return "relative" if self.is_relative else STRANGER if self.who == FRIEND else self.who


def find(folded: str) -> list[Mention]:
    found = ((match, _who()[match["word"] or match["alone"]]) for match in _pattern().finditer(folded))
    return [Mention(*match.span(), who) for match, who in found if who]


def people(text: str) -> list[str]:
    """The relatives named, in order. An older and a younger son are two subjects."""
    return list(dict.fromkeys(each.who for each in find(fold(text)) if each.is_relative))


@cache
def _who() -> dict[str, str]:
    relatives = (group for language in LANGUAGES for group in catalogue.words(language)["relatives"].items())
    who = {word: subject for subject, words in relatives for word in words.split("|")}
    for kind in (SELF, PRONOUN, STRANGER):
        who |= dict.fromkeys(CUES.entries("words", kind), kind)
    return who | dict.fromkeys(CUES.entries("words", "nobody"), "")


@cache
def _pattern() -> re.Pattern[str]:
    def either(words: list[str], ending: str) -> str:
        longest_first = sorted(words, key=len, reverse=True)
        latin = "|".join(re.escape(word) for word in longest_first if word[0].isascii())
        return rf"\b(?:{latin})(?={ending}(?!\w))|" + "|".join(word for word in longest_first if not word[0].isascii())

    unowned = [word for word, who in _who().items() if who in (SELF, PRONOUN)]
    owned = [word for word, who in _who().items() if who not in (SELF, PRONOUN)]
    return re.compile(rf"{OWNER}(?P<word>{either(owned, 's?')})|(?P<alone>{either(unowned, '')})", re.ASCII)
