"""The attributes that can be remembered: the built-in ones, and any that the shop adds."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

import pydantic
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memory import grammar

Category = Literal[
    "identity", "contact", "household", "sizes", "constraints", "buying", "delivery", "communication", "tastes", "other"
]


class Wording(pydantic.BaseModel, extra="forbid"):
    """How one language speaks of an attribute; data/en.toml explains the fields."""

    label: str
    names: str = ""
    value: str = "{rest}"
    says: list[str] = []
    ends: list[str] = []
    means: dict[str, str] = {}
    asks: str = ""
    values: str = ""
    near: str = ""
    shape: str = ""


@dataclass(frozen=True)
class Phrase:
    pattern: re.Pattern[str]
    withdraws: bool = False
    implied: str = ""


@dataclass(frozen=True)
class Attribute:
    name: str
    en: Wording
    zh: Wording
    category: Category = "other"
    kind: Literal["fact", "preference", "constraint"] = "fact"
    importance: float = 0.5
    hard: bool = False
    many: bool = False
    statement: bool = False
    wish: bool = False

    def label(self, language: str) -> str:
        return (self.zh if language.startswith("zh") else self.en).label

    def phrases(self, language: str) -> list[Phrase]:
        wording: Wording = getattr(self, language)
        named = [f"{{qualified}}(?:{wording.names}){{is}}(?P<value>{wording.value})"] if wording.names else []
        if named and self.category != "contact":  # "change my address to" is about an order
            named.append(f"{{sets}}{{qualified}}(?:{wording.names}){{to}}(?P<value>{wording.value})")

        def predicate(pattern: str) -> re.Pattern[str]:
            return grammar.compiled(grammar.expand(pattern, language))

        return [
            *(Phrase(predicate(pattern), withdraws=True) for pattern in wording.ends),
            *(Phrase(predicate(pattern)) for pattern in named + wording.says),
            *(Phrase(predicate(pattern), implied=value) for value, pattern in wording.means.items()),
        ]

    def loose_phrases(self, language: str) -> list[Phrase]:
        """In any word order: a clause that has the right words near exactly one value of the right shape."""
        wording: Wording = getattr(self, language)
        shape = rf"(?<![a-z0-9.'#])(?:{wording.shape})"
        pattern = f"(?=.*(?:{wording.near}))(?>.*?(?P<value>{shape}))(?!.*{shape})"
        return [Phrase(grammar.compiled(grammar.expand(pattern, language)))] if wording.shape else []

    @cached_property
    def names(self) -> re.Pattern[str]:
        return self._either("names")

    @cached_property
    def asks(self) -> re.Pattern[str]:
        return self._either("asks")

    @cached_property
    def values(self) -> re.Pattern[str]:
        return self._either("values")

    def _either(self, part: str) -> re.Pattern[str]:
        en, zh = (grammar.expand(getattr(getattr(self, each), part) or "(?!)", each) for each in grammar.LANGUAGES)
        return grammar.compiled(rf"\b(?:{en})\b|{zh}" if part == "names" else f"{en}|{zh}")


@cache
def attributes() -> dict[str, Attribute]:
    """In the order in which they are tried. The shop's come first, and may replace built-in ones."""
    built_in = {
        name: _attribute(name, entry | {each: grammar.data(each)["attributes"][name] for each in grammar.LANGUAGES})
        for name, entry in tomllib.loads((grammar.DATA / "catalogue.toml").read_text("utf-8")).items()
    }
    own = _shops_own(Path(settings.MEMORY_CATALOGUE)) if settings.MEMORY_CATALOGUE else {}
    return own | built_in | own


@cache
def phrases(language: str) -> list[tuple[Attribute, Phrase]]:
    return [(attribute, phrase) for attribute in attributes().values() for phrase in attribute.phrases(language)]


@cache
def loose_phrases(language: str) -> list[tuple[Attribute, Phrase]]:
    return [(each, phrase) for each in attributes().values() for phrase in each.loose_phrases(language)]


def attribute(name: str) -> Attribute:
    """A memory outlives the removal of its attribute from the shop's catalogue."""
    wording = Wording(label=name.replace("_", " "))
    return attributes().get(name) or Attribute(name, wording, wording)


def split(key: str) -> tuple[str, str, str]:
    """The subject, attribute and topic of `self.avoids.latex`. The topic may be empty."""
    subject, _, rest = key.partition(".")
    name, _, topic = rest.partition(".")
    return subject, name, topic


def without_topic(key: str) -> str:
    """A topic is in the customer's words, so it is hidden or removed with the value."""
    return ".".join(split(key)[:2])


def label(key: str, language: str) -> str:
    subject, name, topic = split(key)
    language = "zh" if language.startswith("zh") else "en"
    words, text = grammar.data(language), attribute(name).label(language)
    if name == "favourite" and topic:
        text = f"{text}{'' if language == 'zh' else ' '}{topic.replace('_', ' ')}"
    if subject == "order":
        return words["order_label"].format(label=text)
    if owner := relative(subject, language):
        return words["owned_label"].format(owner=owner, label=text)
    return text


def relative(subject: str, language: str) -> str:
    """What to call a subject, such as "older son". Empty for the customer."""
    return grammar.data(language)["relatives"].get(subject, "").split("|")[0]


def relatives() -> list[str]:
    """Every subject but the customer and an order."""
    return list(grammar.data("en")["relatives"])


def _attribute(name: str, entry: dict[str, Any]) -> Attribute:
    return pydantic.TypeAdapter(Attribute).validate_python({"name": name, **entry})


def _shops_own(path: Path) -> dict[str, Attribute]:
    try:
        entries = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ImproperlyConfigured(f"MEMORY_CATALOGUE: cannot read {path}: {error}") from None
    return {name: _checked(name, entry) for name, entry in entries.items()}


def _checked(name: str, entry: Any) -> Attribute:
    try:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,29}", name):
            raise ValueError("a name is up to 30 lower-case letters, digits and underscores")
        own = _attribute(name, entry)
        for language in grammar.LANGUAGES:
            wording = getattr(own, language)
            wording.names = wording.names or re.escape(grammar.fold(wording.label))
            if not all(phrase.implied or "value" in phrase.pattern.groupindex for phrase in own.phrases(language)):
                raise ValueError("each pattern needs a group (?P<value>...)")
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        problem = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        raise ImproperlyConfigured(f"MEMORY_CATALOGUE: [{name}] {problem}") from None
    except (TypeError, ValueError, KeyError, re.error) as error:
        raise ImproperlyConfigured(f"MEMORY_CATALOGUE: [{name}] {error}") from None
    return own
