"""The kinds of product that a text names, in any language. The names are in vocabulary/products.txt."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from language.data import fold

FOLDER = Path(__file__).parent / "vocabulary"
FILE = FOLDER / "products.txt"
NO_PRODUCT = "-"


@dataclass(frozen=True)
class Kind:
    name: str
    start: int
    end: int

    @property
    def parent(self) -> str | None:
        return _load().parents.get(self.name)


@dataclass(frozen=True)
class Thesaurus:
    kinds: dict[str, str]  # by each of their names
    parents: dict[str, str]
    pattern: re.Pattern[str]


def find(folded: str) -> list[Kind]:
    thesaurus = _load()
    found = (Kind(thesaurus.kinds[match[0]], *match.span()) for match in thesaurus.pattern.finditer(folded))
    return [kind for kind in found if kind.name != NO_PRODUCT]


def names(kind: str | None = None) -> list[str]:
    """All names, or those of one kind."""
    return [name for name, its in _load().kinds.items() if kind in (None, its)]


@cache
def _load() -> Thesaurus:
    kinds: dict[str, str] = {}
    parents, parent = {}, ""
    for line in FILE.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        listed = [fold(name).strip() for name in line.split(",")]
        kinds |= dict.fromkeys(listed, listed[0])
        if line.startswith(" "):
            parents[listed[0]] = parent
        else:
            parent = listed[0]
    kinds |= {f"{name}s": kind for name, kind in kinds.items() if name.isascii() and f"{name}s" not in kinds}
    del kinds[NO_PRODUCT]
    longest_first = sorted(kinds, key=len, reverse=True)
    latin = "|".join(re.escape(name) for name in longest_first if name.isascii())
    chinese = "|".join(re.escape(name) for name in longest_first if not name.isascii())
    return Thesaurus(kinds, parents, re.compile(rf"(?<!\[)\b(?:{latin})\b|{chinese}", re.ASCII))
