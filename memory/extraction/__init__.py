"""From a customer's words to what they state, ask or want forgotten. Nothing here touches the database."""

from memory.extraction.candidate import Candidate
from memory.extraction.mentions import people
from memory.extraction.model import quoted
from memory.extraction.questions import Question, Target
from memory.extraction.reading import (
    Reading,
    extract,
    is_private,
    is_sensitive,
    kinds,
    read,
    read_all,
    reply_style,
    warm_up,
)
from memory.extraction.tagger import needs_encoder

__all__ = [
    "Candidate",
    "Question",
    "Reading",
    "Target",
    "extract",
    "is_private",
    "is_sensitive",
    "kinds",
    "needs_encoder",
    "people",
    "quoted",
    "read",
    "read_all",
    "reply_style",
    "warm_up",
]
