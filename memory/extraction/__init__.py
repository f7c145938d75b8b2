"""From a customer's words to candidates for memory. Nothing here touches the database."""

from memory.extraction.candidate import Candidate
from memory.extraction.rules import extract

__all__ = ["Candidate", "extract"]
