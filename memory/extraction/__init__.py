"""From a customer's words to what they state, ask or want forgotten. Nothing here touches the database."""

from memory.extraction.candidate import Candidate
from memory.extraction.model import quoted
from memory.extraction.questions import Question, Target
from memory.extraction.reading import (
    Reading,
    is_private,
    is_sensitive,
    kinds,
    people,
    read,
    read_all,
    reply_style,
    warm_up,
)
from memory.extraction.rules import extract

__all__ = [
    "Candidate",
    "Question",
    "Reading",
    "Target",
    "extract",
    "is_private",
    "is_sensitive",
    "kinds",
    "people",
    "quoted",
    "read",
    "read_all",
    "reply_style",
    "warm_up",
]
