"""Reads the example sentences, and fills one in. docs/facts.md explains their notation."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from language import lexical
from memory import catalogue

FOLDER = Path(__file__).parent / "examples"
# What a sentence does, and what a marked value in it is. The first of each is the tagger's "none".
ACTS = (
    *("nothing", "tell", "sensitive", "correct", "reassign", "private", "switch_off"),
    *("ask", "former", "everything", "said", "follow_up", "forget", "forget_last", "forget_all"),
)
ROLES = ("", "value", "ended", "once", "bare", "topic")
ANY_SIZE, UNLISTED = "size", "other"  # what a question can be about, besides an attribute

CHOICE = re.compile(r"\(([^()]*)\)")
MARK = re.compile(r"([~^]?(?:@|\[[^\[\]]*]|\{\w+})|<[\w@]+>|[&$*])")
FILLER = re.compile(r"<(\w+)>")


@dataclass(frozen=True)
class Frame:
    language: str
    act: str  # one of ACTS, or "once" for a wish about one parcel
    attributes: tuple[str, ...]  # one is picked each time that it is filled in
    text: str
    common: bool = False


@dataclass
class Piece:
    """A stretch of a filled-in sentence, with what the tagger should say of it."""

    text: str
    act: str = "nothing"
    role: str = ""
    attribute: str = ""
    relative: bool = False
    opens: bool = field(default=False, kw_only=True)  # a new sentence begins here


@cache
def fillers(language: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / language / "values.toml").read_text("utf-8"))


def files() -> list[Path]:
    """The shipped sentences, then the shop's."""
    own = Path(settings.MEMORY_EXAMPLES)
    if settings.MEMORY_EXAMPLES and not any(own.glob("*.txt")):
        raise ImproperlyConfigured(f"MEMORY_EXAMPLES: {own} is not a folder with .txt files")
    return sorted(FOLDER.glob("*/*.txt")) + (sorted(own.glob("*.txt")) if settings.MEMORY_EXAMPLES else [])


def frames(path: Path) -> list[Frame]:
    try:
        lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    except (OSError, UnicodeError) as error:
        raise ImproperlyConfigured(f"MEMORY_EXAMPLES: cannot read {path} as UTF-8: {error}") from None
    shipped = FOLDER in path.parents
    found: list[Frame] = []
    heading: list[str] = []
    for number, line in enumerate(lines, 1):
        try:
            if line.startswith("##"):
                heading = line[2:].split()
            elif line and not line.startswith("#"):
                language = path.parent.name if shipped else lexical.language_of(line) or "en"
                found.append(replace(_frame(language, heading, line), common=path.stem == "common" or not shipped))
        except ValueError as error:
            raise ImproperlyConfigured(f"MEMORY_EXAMPLES: {path}, line {number}: {error}") from None
    return found


def choose(text: str, random: Random) -> str:
    """Picks one of each (a|b)."""
    while CHOICE.search(text):
        text = CHOICE.sub(lambda group: pick(group[1], random), text)
    return text


def pick(choices: str, random: Random) -> str:
    return random.choice(choices.split("|"))


def filled(words: str, language: str, random: Random) -> str:
    """Picks a word for each <list>."""
    return FILLER.sub(lambda name: filled(random.choice(_values(language, name[1])), language, random), words)


@cache
def _values(language: str, name: str) -> list[str]:
    return fillers(language)["values"][name].split("|")


def fill(text: str, language: str, act: str, attribute: str, person: str, random: Random) -> list[Piece]:
    """`text` has no choices left. `person` is the relative, or the stranger, that `&` stands for."""
    lists = fillers(language)
    role = {"once": "once", "correct": "bare", "tell": "value"}.get(act, "")
    act = usual_act = "tell" if act == "once" else act
    about = attribute if act in ("ask", "former", "forget") else ""
    pieces = []
    for part in filter(None, MARK.split(text)):
        mark = part.lstrip("~^")
        if part == "*":
            act = "sensitive" if act == usual_act else usual_act
        elif MARK.fullmatch(part) and mark[0] in "@[{":
            name, words = _marked(mark, attribute)
            kind = role and ("topic" if name == "topic" else "ended" if part[0] == "~" else role)
            named = name if kind and kind != "topic" else ""
            pieces.append(Piece(filled(words, language, random), act, kind, named, "&" in text and part[0] != "^"))
        else:
            words = person if part == "&" else pick(lists["nouns"][attribute], random) if part == "$" else part
            pieces.append(Piece(filled(words.replace("<@>", f"<{attribute}>"), language, random), act, attribute=about))
    return pieces


def marked_attributes(text: str) -> set[str]:
    """Those that a sentence names itself, as in `{city}`."""
    marks = (each.lstrip("~^") for each in MARK.findall(text))
    return {_marked(mark, "")[0] for mark in marks if mark[0] in "[{"} - {"", "topic"}


def _marked(mark: str, attribute: str) -> tuple[str, str]:
    """The attribute and the words of `@`, `{city}`, `[Leeds]` or `[city: Leeds]`."""
    if mark[0] != "[":
        name = mark.strip("{}@") or attribute
        return name, f"<{name}>"
    named = re.fullmatch(r"\[([a-z0-9_]+): (.*)]", mark)
    return (named[1], named[2]) if named else (attribute, mark[1:-1])


def _frame(language: str, heading: list[str], line: str) -> Frame:
    act, *names = heading or [""]
    if act not in (*ACTS, "once"):
        raise ValueError('it needs a heading above it, such as "## tell shoe_size" or "## nothing"')
    if line.count("(") != line.count(")") or line.count("[") != line.count("]"):
        raise ValueError("its brackets do not match")
    lists = fillers(language)
    if names == ["*"]:
        names = [name for name in lists["nouns"] if "@" not in line or name in lists["values"]]
    marks = [each.lstrip("~^") for each in MARK.findall(line)]
    values = [_marked(mark, name) for mark in marks if mark[0] in "@[{" for name in names or [""]]
    if unknown := {*names, *(name for name, _ in values)} - {*catalogue.attributes(), ANY_SIZE, UNLISTED, "topic", ""}:
        raise ValueError(f"there is no attribute {unknown.pop()}")
    if act in ("tell", "once") and not (values and names):
        raise ValueError("a statement needs an attribute in its heading, and a value in [square brackets]")
    if unknown := set(FILLER.findall(line + "".join(words for _, words in values))) - set(lists["values"]):
        raise ValueError(f"there is no list of values for {unknown.pop()}; write a value in [square brackets]")
    if "$" in marks and not (names and set(names) <= set(lists["nouns"])):
        raise ValueError("$ stands for the name of a built-in attribute; write out a name or a currency")
    return Frame(language, act, tuple(names), line)
