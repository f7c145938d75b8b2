"""The patterns in cues/<language>.toml. Customers mix languages, so each cue matches in all of them."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from language import lexical

FOLDER = Path(__file__).parent / "cues"
REFERENCE = re.compile(r"\[([a-z_]+):[a-z0-9]+\]", re.IGNORECASE)


def plain(text: str) -> str:
    """The form that cues are written against: normalised, without apostrophes or the keys of masked values."""
    text = REFERENCE.sub(r"[\1]", lexical.normalise(text))
    return re.sub(r"[^\S\n]+", " ", re.sub("['’`]", "", text)).strip()


@cache
def table(section: str) -> dict[str, re.Pattern[str]]:
    """The cues of one section by name, in the order of the files."""
    alternatives = defaultdict(list)
    for language in _languages():
        for name, patterns in language.get(section, {}).items():
            alternatives[name] += patterns
    # With re.ASCII, \b also falls between a Latin word and the Chinese character beside it.
    return {name: re.compile("|".join(patterns), re.ASCII) for name, patterns in alternatives.items()}


def cue(name: str) -> re.Pattern[str]:
    section, key = name.split(".")
    return table(section)[key]


def has(name: str, text: str) -> bool:
    return cue(name).search(text) is not None


@cache
def _languages() -> list[dict[str, dict[str, list[str]]]]:
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(FOLDER.glob("*.toml"))]
