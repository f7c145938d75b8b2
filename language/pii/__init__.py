"""Find personal data in Chinese and English text. Every pattern is bounded, so the time taken is linear."""

from language.pii.finding import compact, find, numbers_in, replace
from language.pii.spans import DROPPED, REFERENCE, Kind, Span

__all__ = ["DROPPED", "REFERENCE", "Kind", "Span", "compact", "find", "numbers_in", "replace"]
