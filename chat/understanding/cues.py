"""The patterns in cues/<language>.toml. Customers mix languages, so each cue matches in all of them."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from language import lexical

FOLDER = Path(__file__).parent / "cues"
APOSTROPHES = "'’`"
REFERENCE = re.compile(r"\[([a-z_]+):[a-z0-9]+\]", re.IGNORECASE)


def plain(text: str) -> str:
    """The form that cues are written against: normalised, without apostrophes or the keys of masked values."""
    text = REFERENCE.sub(r"[\1]", lexical.normalise(text))
    return re.sub(r"[^\S\n]+", " ", re.sub(f"[{APOSTROPHES}]", "", text)).strip()


def locate(pattern: re.Pattern[str], text: str) -> list[tuple[int, int]]:
    """Where a cue matches in text that is not plain, so that the customer's own words can be cut there."""
    folded = lexical.normalise(text)
    if len(folded) != len(text):
        single = {character: lexical.normalise(character)[:1] or " " for character in set(text)}
        folded = "".join(single[character] for character in text)
    places = [place for place, character in enumerate(folded) if character not in APOSTROPHES]
    matches = pattern.finditer("".join(folded[place] for place in places))
    places.append(len(text))
    return [(places[match.start()], places[match.end()]) for match in matches]


@cache
def table(section: str) -> dict[str, re.Pattern[str]]:
    """The cues of one section by name, in the order of the files."""
    alternatives: defaultdict[str, list[str]] = defaultdict(list)
    for language in _languages():
        for name, patterns in language.get(section, {}).items():
            alternatives[name] += patterns
    return {name: _compile("|".join(patterns)) for name, patterns in alternatives.items()}


def cue(name: str) -> re.Pattern[str]:
    section, key = name.split(".")
    return table(section)[key]


def has(name: str, text: str) -> bool:
    return cue(name).search(text) is not None


def _compile(pattern: str) -> re.Pattern[str]:
    r"""Makes \b fall between a Latin word and a Chinese character too, while \W matches neither."""
    return re.compile(pattern.replace(r"\W", rf"[^\w{lexical.HAN}]"), re.ASCII)


@cache
def _languages() -> list[dict[str, dict[str, list[str]]]]:
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(FOLDER.glob("*.toml"))]
