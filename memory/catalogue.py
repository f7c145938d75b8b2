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

from language import data

DATA = Path(__file__).parent / "data"

Category = Literal[
    "identity", "contact", "household", "sizes", "constraints", "buying", "delivery", "communication", "tastes", "other"
]


class Wording(pydantic.BaseModel, extra="forbid"):
    """How one language speaks of an attribute. Only a shop's own attributes have more than a label: docs/facts.md."""

    label: str
    names: str = ""
    value: str = "{rest}"
    says: list[str] = []
    ends: list[str] = []
    means: dict[str, str] = {}
    asks: str = ""
    values: str = ""  # these three have no effect, and are accepted so that older files still load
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

    @property
    def personal(self) -> bool:
        """Whether a relative can have one of their own."""
        return self.category not in ("buying", "delivery", "communication", "contact") and self.name != "family"

    @cached_property
    def phrases(self) -> list[Phrase]:
        """The shop's patterns that state it."""
        found: list[Phrase] = []
        for language in data.LANGUAGES:
            wording: Wording = getattr(self, language)
            named = [f"(?:{wording.names}){{is}}(?P<value>{wording.value})"] if wording.names else []
            found += [Phrase(_compiled(each, language), withdraws=True) for each in wording.ends]
            found += [Phrase(_compiled(each, language)) for each in named + wording.says]
            found += [Phrase(_compiled(each, language), implied=value) for value, each in wording.means.items()]
        return found

    @cached_property
    def mentions(self) -> list[re.Pattern[str]]:
        """The shop's patterns that name it in a question."""
        patterns = [
            (self.en.names and rf"\b(?:{self.en.names})\b", "en"),
            (self.en.asks, "en"),
            (self.zh.names, "zh"),
            (self.zh.asks, "zh"),
        ]
        return [_compiled(pattern, language) for pattern, language in patterns if pattern]


@cache
def attributes() -> dict[str, Attribute]:
    """The shop's come first, and may replace built-in ones."""
    built_in = {
        name: _attribute(name, entry | {each: {"label": words(each)["labels"][name]} for each in data.LANGUAGES})
        for name, entry in tomllib.loads((DATA / "catalogue.toml").read_text("utf-8")).items()
    }
    own = _shops_own(Path(settings.MEMORY_CATALOGUE)) if settings.MEMORY_CATALOGUE else {}
    return own | built_in | own


def words(language: str) -> dict[str, Any]:
    return data.load(DATA, language)


def attribute(name: str) -> Attribute:
    """A memory outlives the removal of its attribute from the shop's catalogue."""
    if known := attributes().get(name):
        return known
    wording = Wording(label=name.replace("_", " "))
    return Attribute(name, wording, wording)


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
    text = attribute(name).label(language)
    if name == "favourite" and topic:
        text = f"{text}{'' if language == 'zh' else ' '}{topic.replace('_', ' ')}"
    if subject == "order":
        return words(language)["order_label"].format(label=text)
    if owner := relative(subject, language):
        return words(language)["owned_label"].format(owner=owner, label=text)
    return text


def relative(subject: str, language: str) -> str:
    """What to call a subject, such as "older son". Empty for the customer."""
    return words(language)["relatives"].get(subject, "").split("|")[0]


def relatives() -> list[str]:
    """Every subject but the customer and an order."""
    return list(words("en")["relatives"])


def _compiled(pattern: str, language: str) -> re.Pattern[str]:
    """With ASCII word boundaries, which also fall between a Latin word and a Chinese character."""
    macros = words(language)["macros"]

    def expanded(macro: re.Match[str]) -> str:
        if macro[1] not in macros:
            raise ValueError(f"{macro[0]} is not one of {', '.join(macros)}; write it out as a regular expression")
        return macros[macro[1]]

    pattern = re.sub(r"\{([a-z_]+)}", expanded, re.sub(r"\n\s*", "", pattern))
    return re.compile(pattern.replace(r"\b", r"(?a:\b)"), re.IGNORECASE)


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
        for language in data.LANGUAGES:
            wording = getattr(own, language)
            wording.names = wording.names or re.escape(data.fold(wording.label))
        if not own.mentions or not all(each.implied or "value" in each.pattern.groupindex for each in own.phrases):
            raise ValueError("each pattern needs a group (?P<value>...)")
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        problem = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        raise ImproperlyConfigured(f"MEMORY_CATALOGUE: [{name}] {problem}") from None
    except (TypeError, ValueError, KeyError, re.error) as error:
        raise ImproperlyConfigured(f"MEMORY_CATALOGUE: [{name}] {error}") from None
    return own
