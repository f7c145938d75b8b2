"""What a query asks for: its questions, the periods it names, and whose words it is after."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from language import data, dates, lexical, ranking

MAX_TERMS = 200
MAX_QUESTIONS = 6
CONTEXT_EMPHASIS = 0.15

_SENTENCE = re.compile(r"(?:[^。！？!?\n.]|\.(?=\S))+[。！？!?.]*")
_CUES = data.Cues(Path(__file__).parent / "cues")


@dataclass(frozen=True, eq=False)
class Query:
    """`emphasis` has a row for each question, and says how much each of the `keys` counts towards it."""

    keys: np.ndarray
    emphasis: np.ndarray
    periods: Sequence[dates.Period]
    roles: tuple[str, ...]
    task: np.ndarray
    now: datetime


def parse(text: str, now: datetime, task: str = "") -> Query:
    """`task` names what the conversation is about, such as the order in hand, which the text may leave unsaid."""
    parts = [(is_question(sentence), set(lexical.terms(sentence))) for sentence in sentences(text)]
    asked = [terms for asks, terms in parts if asks and terms][-MAX_QUESTIONS:]
    stated = set().union(*(terms for _, terms in parts if terms not in asked))
    terms = [*sorted(set().union(*asked)), *sorted(stated.difference(*asked))][:MAX_TERMS]
    emphasis = [
        [1 if term in own else CONTEXT_EMPHASIS * (term in stated) for term in terms] for own in asked or [stated]
    ]
    return Query(
        keys=ranking.keys_of(terms),
        emphasis=np.array(emphasis, dtype=np.float32),
        periods=dates.find_periods(text, now),
        roles=_roles(lexical.normalise(text)),
        task=ranking.keys_of(lexical.terms(task)),
        now=now,
    )


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.findall(text) if sentence.strip()]


def is_question(sentence: str) -> bool:
    if sentence.endswith((".", "。", "!", "！")):
        return "?" in sentence[-3:] or "？" in sentence[-3:]
    return sentence.endswith(("?", "？")) or bool(_CUES["question"].search(lexical.normalise(sentence)))


def _roles(text: str) -> tuple[str, ...]:
    if _CUES["shop"].search(text):
        return ("assistant", "staff")
    return ("customer", "") if _CUES["customer"].search(text) else ()
