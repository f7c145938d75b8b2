"""What a question to memory, or a request to forget, is about."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from language import lexical
from language.data import LANGUAGES
from memory import catalogue
from memory.extraction import mentions, notation
from memory.extraction.cues import CUES, has
from memory.extraction.scope import Passage
from memory.extraction.tagger import Clause, Tags

ASKING = ("ask", "former", "everything", "said")
FORGETTING = ("forget", "forget_last", "forget_all")
SIZES = ("shoe_size", "clothing_size", "trouser_size")
LIKELY, POSSIBLE = 0.6, 0.15  # the second is enough when the intent classifier agrees


@dataclass(frozen=True)
class Question:
    subject: str = "self"
    attributes: tuple[str, ...] = ()  # the likeliest first
    words: frozenset[str] = frozenset()  # what is left of it without the asking and the attribute's name
    wants: Literal["fact", "everything", "former", "said"] = "fact"  # "said": the customer's own earlier words
    visit: Literal["", "this", "last"] = ""
    text: str = ""  # only for searching by meaning

    @property
    def key(self) -> str | None:
        return f"{self.subject}.{self.attributes[0]}" if self.attributes else None


@dataclass(frozen=True)
class Target:
    """What is to be forgotten. For "last", `about` is the question asked just before, if there was one."""

    scope: Literal["named", "last", "everything"]
    about: Question = Question()
    keys: tuple[str, ...] = ()  # where the reader has found them among the memories


def asked(passage: Passage, tags: Tags, *, expected: bool) -> Question | None:
    """`expected`: the message is known to be a question to memory, whatever its wording."""
    clauses = _doing(tags, ASKING, POSSIBLE if expected else LIKELY) or (list(tags.clauses) if expected else [])
    if not clauses or not (passage.people or has("remember", passage.folded) or expected):
        return None
    question, act = _about(passage, clauses), _likeliest(clauses, ASKING)
    if act == "ask" or not _doing(tags, ASKING, POSSIBLE):
        return replace(question, wants="said") if has("said", question.text) else question
    if act == "former":
        return replace(question, wants="former")
    return replace(question, wants="said" if act == "said" else "everything", attributes=_own_attributes(question.text))


def to_forget(passage: Passage, tags: Tags, *, expected: bool) -> Target | None:
    """Neither the tagger nor the classifier deletes anything alone: the message also needs a word of removal."""
    clauses = _doing(tags, FORGETTING, POSSIBLE if expected else LIKELY)
    if expected and not tags.values and by_noun(passage.folded):  # What is named may stand in another clause.
        spoken_of = [each for each in tags.clauses if by_noun(passage.folded[each.start : each.end])]
        clauses = spoken_of if len(spoken_of) == 1 and not by_noun(_text_of(passage, clauses)) else clauses
    if (
        not clauses
        or not has("removal", CUES["reminder"].sub(" ", passage.folded))
        or has("instruction", passage.folded)
    ):
        return None
    about, act = _about(passage, clauses), _likeliest(clauses, FORGETTING)
    if act == "forget_last" or (act == "forget" and about.text.isascii() and not (about.words or passage.people)):
        return Target("last") if expected or not has("never_mind", passage.folded) else None
    if act == "forget_all":
        about = replace(about, attributes=())
        if about.subject == "self" and has("everything", about.text) and tags.likelihood(act) >= LIKELY:
            return Target("everything")
    return Target("named", replace(about, wants="said") if has("said", about.text) else about)


def _doing(tags: Tags, acts: tuple[str, ...], least: float) -> list[Clause]:
    return [clause for clause in tags.clauses if sum(clause.acts[act] for act in acts) >= least]


def _likeliest(clauses: list[Clause], acts: tuple[str, ...]) -> str:
    return max(acts, key=lambda act: sum(each.acts[act] * (each.end - each.start) for each in clauses))


def _about(passage: Passage, clauses: list[Clause]) -> Question:
    text = _text_of(passage, clauses)
    longest = max(clauses, key=lambda each: each.end - each.start)
    name, likelihood = next(iter(longest.attributes.items()))
    tagged = SIZES if name == notation.ANY_SIZE else (name,) if name in catalogue.attributes() else ()
    attributes = _own_attributes(text) or (tagged if likelihood > 0.5 else ()) or by_noun(text)
    named = mentions.find(text)
    others = [each for each in named or passage.people if each.who not in (mentions.SELF, mentions.PRONOUN)]
    if not others and any(each.who == mentions.PRONOUN for each in named):
        others = [each for each in passage.people if each.is_relative]
    rest = text
    for each in named:
        rest = rest[: each.start] + " " * (each.end - each.start) + rest[each.end :]
    about_household = attributes == ("family",)
    rest = CUES["asking"].sub(" ", _nouns(attributes).sub(" ", text if about_household else rest))
    return Question(
        subject=others[0].who if others and not about_household else "self",
        attributes=attributes,
        words=frozenset(lexical.words(rest)),
        visit="last" if has("last_visit", text) else "this" if has("this_visit", text) else "",
        text=text,
    )


def _text_of(passage: Passage, clauses: list[Clause]) -> str:
    return passage.folded[clauses[0].start : clauses[-1].end] if clauses else ""


def by_noun(folded: str) -> tuple[str, ...]:
    """The attribute whose label it uses, as in "my shoe size"."""
    labels = (
        (each.label(language).lower(), name) for name, each in catalogue.attributes().items() for language in LANGUAGES
    )
    used = [(label, name) for label, name in labels if not catalogue.attribute(name).many and label in folded]
    return (max(used, key=lambda each: len(each[0]))[1],) if used else ()


def _own_attributes(folded: str) -> tuple[str, ...]:
    """Those of the shop's catalogue that it names."""
    return tuple(name for name, each in catalogue.attributes().items() if any(m.search(folded) for m in each.mentions))


@cache
def _nouns(attributes: tuple[str, ...]) -> re.Pattern[str]:
    """The words that only name these attributes, such as "allergies"."""
    nouns = [
        noun
        for language in LANGUAGES
        for name in attributes
        for noun in (
            catalogue.attribute(name).label(language),
            *notation.fillers(language)["nouns"].get(name, "").split("|"),
        )
    ]
    nouns += CUES.entries("words", "allergy") * ("avoids" in attributes)
    return re.compile("|".join(map(re.escape, sorted(filter(None, nouns), key=len, reverse=True))) or "(?!)")
