"""Where a text names a product: by the product's own words, a misspelling, a synonym or a translation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from chat.understanding import cues

THESAURUS = cues.FOLDER / "products.txt"
NO_PRODUCT = "-"
WORD = re.compile(r"[a-z0-9]{2,}|(?=([\u4e00-\u9fff]{2}))")
SHORTEST_MISSPELLING = 5

# The places in a text that speak for a product. More places make a better match.
Evidence = frozenset[int]


@dataclass(frozen=True)
class Thesaurus:
    kinds: dict[str, str]
    parents: dict[str, str]
    pattern: re.Pattern[str]


@cache
def _thesaurus() -> Thesaurus:
    kinds: dict[str, str] = {}
    parents, parent = {}, ""
    for line in THESAURUS.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        names = [cues.plain(name) for name in line.split(",")]
        kinds |= dict.fromkeys(names, names[0])
        if line.startswith(" "):
            parents[names[0]] = parent
        else:
            parent = names[0]
    kinds |= {f"{name}s": kind for name, kind in kinds.items() if name.isascii() and f"{name}s" not in kinds}
    del kinds[NO_PRODUCT]
    longest_first = sorted(kinds, key=len, reverse=True)
    latin = "|".join(re.escape(name) for name in longest_first if name.isascii())
    chinese = "|".join(re.escape(name) for name in longest_first if not name.isascii())
    return Thesaurus(kinds, parents, re.compile(rf"(?<!\[)\b(?:{latin})\b|{chinese}", re.ASCII))


def names() -> list[str]:
    return list(_thesaurus().kinds)


def blank_out(text: str) -> str:
    """A plain text with one sign in place of each product: which product it is says nothing of the intent."""
    thesaurus = _thesaurus()
    return thesaurus.pattern.sub(lambda name: name[0] if thesaurus.kinds[name[0]] == NO_PRODUCT else "□", text)


class Mention:
    """A plain text, indexed by the words and the kinds of product in it."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def words(self) -> dict[str, Evidence]:
        """Latin words in the singular, and pairs of Chinese characters."""
        text = cues.cue("orders.common").sub(lambda match: " " * len(match[0]), self.text)
        found = ((match[1] or match[0], match.start()) for match in WORD.finditer(text))
        return {word.removesuffix("s"): frozenset(range(at, at + len(word))) for word, at in found}

    @cached_property
    def kinds(self) -> dict[str, Evidence]:
        thesaurus = _thesaurus()
        found = thesaurus.pattern.finditer(self.text)
        kinds = {thesaurus.kinds[match[0]]: frozenset(range(*match.span())) for match in found}
        kinds.pop(NO_PRODUCT, None)
        return kinds

    def evidence_for(self, item: Mapping[str, Any]) -> Evidence:
        name = Mention(cues.plain(str(item.get("name", ""))))
        return self._same_words(name) | self._same_kind(name)

    def loose_evidence_for(self, item: Mapping[str, Any]) -> Evidence:
        """For when nothing matches well: a misspelt name, or "sneakers" for what the shop calls "shoes"."""
        name, thesaurus = Mention(cues.plain(str(item.get("name", "")))), _thesaurus()
        spellings = [*name.words, *(word for word, kind in thesaurus.kinds.items() if kind in name.kinds)]
        places = [at for kind, at in self.kinds.items() if thesaurus.parents.get(kind) in name.kinds]
        places += [at for word, at in self.words.items() if _misspells(word, len(at), spellings)]
        return frozenset().union(*places)

    def evidence_for_options(self, item: Mapping[str, Any]) -> Evidence:
        options = item.get("options") or ""
        values = " ".join(map(str, options.values())) if isinstance(options, Mapping) else str(options)
        return self._same_words(Mention(cues.plain(values)))

    def _same_words(self, other: "Mention") -> Evidence:
        return frozenset().union(*(self.words[word] for word in other.words if word in self.words))

    def _same_kind(self, name: "Mention") -> Evidence:
        wider = {_thesaurus().parents.get(kind) for kind in name.kinds}
        return frozenset().union(*(at for kind, at in self.kinds.items() if kind in name.kinds or kind in wider))


def _misspells(word: str, length: int, spellings: list[str]) -> bool:
    if length < SHORTEST_MISSPELLING or word in _thesaurus().kinds:
        return False
    alike = [spelling for spelling in spellings if spelling[:1] == word[0]]
    return process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=1 if length < 9 else 2) is not None
