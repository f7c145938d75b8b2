"""The patterns in cues/<language>.toml. Customers mix languages, so each cue matches in all of them."""

import re
import tomllib
from functools import cache
from pathlib import Path

from chat.understanding import cues as reading_cues
from language.lexical import normalise

FOLDER = Path(__file__).parent / "cues"


def has(name: str, text: str) -> bool:
    plain = normalise(text).replace("’", "'")
    return any(pattern.search(plain) for pattern in _patterns()[name])


def value(name: str, text: str) -> str | None:
    """What the first matching pattern captures as `it`, in the customer's own spelling."""
    plain = _same_length_plain(text)
    for pattern in _patterns()[name]:
        if found := pattern.search(plain):
            return text[found.start("it") : found.end("it")].strip()
    return None


def without(name: str, text: str) -> str:
    """The text in normal form, with a line break for each match of the cue."""
    plain = normalise(text).replace("’", "'")
    for pattern in _patterns()[name]:
        plain = pattern.sub("\n", plain)
    return plain


def named_tasks(text: str) -> set[str]:
    """The tasks whose own verb the text uses."""
    plain = reading_cues.plain(text)
    return {name for name, verb in reading_cues.table("names").items() if verb.search(plain)}


def _same_length_plain(text: str) -> str:
    plain = normalise(text)
    if len(plain) != len(text):
        plain = "".join(normalise(character)[:1] or " " for character in text)
    return plain.replace("’", "'")


@cache
def _patterns() -> dict[str, list[re.Pattern[str]]]:
    patterns: dict[str, list[re.Pattern[str]]] = {}
    for path in sorted(FOLDER.glob("*.toml")):
        for name, sources in tomllib.loads(path.read_text(encoding="utf-8")).items():
            # With re.ASCII, \b also falls between a Latin word and the Chinese character beside it.
            patterns.setdefault(name, []).extend(re.compile(source, re.ASCII) for source in sources)
    return patterns
