"""Loads the patterns in data/. Customers mix languages, so every language's patterns apply to every text."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from language import lexical

DATA = Path(__file__).parent / "data"
LANGUAGES = ("en", "zh")
PUNCTUATION = {"’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "「": '"', "」": '"', "\t": " ", "\r": " "}


@cache
def data(language: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{language}.toml").read_text("utf-8"))


@cache
def relatives() -> dict[str, str]:
    """The subject that each word for a relative stands for."""
    groups = (group for language in LANGUAGES for group in data(language)["relatives"].items())
    return {word: subject for subject, words in groups for word in words.split("|")}


def expand(pattern: str, language: str) -> str:
    def macro(name: re.Match[str]) -> str:
        if name[1] == "relatives":
            return "|".join(sorted("|".join(data(language)["relatives"].values()).split("|"), key=len, reverse=True))
        return expand(data(language)["macros"][name[1]], language)

    return re.sub(r"\{([a-z_]+)\}", macro, re.sub(r"\n\s*", "", pattern))


def compiled(pattern: str) -> re.Pattern[str]:
    """With ASCII word boundaries, which also fall between a Latin word and a Chinese character."""
    return re.compile(pattern.replace(r"\b", r"(?a:\b)"), re.IGNORECASE)


@cache
def cue(name: str, *, section: str = "cues", within: str = "%s") -> re.Pattern[str]:
    either = "|".join(expand(data(language)[section][name], language) for language in LANGUAGES)
    return compiled(within % f"(?:{either})")


def has(name: str, text: str) -> bool:
    return cue(name).search(text) is not None


def fold(text: str) -> str:
    """One spelling for width, quotes and traditional characters. Case and length stay, so offsets fit the original."""
    return "".join(map(_fold_character, text))


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    folded = PUNCTUATION.get(character) or lexical.normalise(character)
    folded = folded.upper() if character.isupper() else folded
    return folded if len(folded) == 1 else character
