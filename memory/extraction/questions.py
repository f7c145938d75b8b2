"""What a question to memory, or a request to forget, is about."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Question:
    subject: str = "self"
    attributes: tuple[str, ...] = ()  # the likeliest first
    words: frozenset[str] = frozenset()  # what is left of it without the asking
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
    keys: frozenset[str] = frozenset()  # those that "forget that I live in Ghent" spells out
