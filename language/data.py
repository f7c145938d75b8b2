"""The one loader of language data: a folder with en.toml and zh.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from language import lexical

LANGUAGES = ("en", "zh")


@cache
def load(folder: Path, language: str) -> dict[str, Any]:
    return tomllib.loads((folder / f"{language}.toml").read_text(encoding="utf-8"))


def fold(text: str) -> str:
    """Lower case, half width and simplified characters, at the same offsets as `text`."""
    folded = lexical.normalise(text)
    if len(folded) != len(text):
        single = {character: lexical.normalise(character)[:1] or " " for character in set(text)}
        folded = "".join(single[character] for character in text)
    return folded.replace("’", "'").replace("‘", "'")


class Cues:
    """Named lists of words, or of regular expressions, to look for in folded text.

    Customers mix languages, so a cue holds the entries of every language. In a file, `[words]` has plain words and
    phrases, of which the longest wins, and `[patterns]` has regular expressions.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._compiled: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        if name not in self._compiled:
            words = sorted(self.entries("words", name), key=len, reverse=True)
            patterns = [each.replace("<it>", f"<it{n}>") for n, each in enumerate(self.entries("patterns", name))]
            either = [*patterns, *map(_whole_word, words)]
            if not either:
                raise KeyError(name)
            # With re.ASCII, \b also falls between a Latin word and the Chinese character beside it.
            self._compiled[name] = re.compile("|".join(f"(?:{each})" for each in either), re.ASCII)
        return self._compiled[name]

    def has(self, name: str, folded: str) -> bool:
        return self[name].search(folded) is not None

    def value(self, name: str, folded: str) -> slice | None:
        """Where the first match has its group named `it`. It fits the text before folding too."""
        match = self[name].search(folded)
        kept = [group for group, text in match.groupdict().items() if text and group.startswith("it")] if match else []
        return slice(*match.span(kept[0])) if match and kept else None

    def entries(self, section: str, name: str) -> list[str]:
        return [each for language in LANGUAGES for each in load(self.folder, language).get(section, {}).get(name, ())]


def _whole_word(word: str) -> str:
    """An apostrophe may be left out, as it is in "dont"."""
    start, end = (r"\b" * (edge.isascii() and edge.isalnum()) for edge in (word[0], word[-1]))
    return start + re.escape(word).replace("'", "'?") + end
