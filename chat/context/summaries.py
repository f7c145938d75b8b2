"""What is left of a topic once its turns are out of the prompt."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from chat.context.structure import DATA, Importance, identifiers, says, sentences
from language import lexical, llm, tokens

NUMBERS_KEPT = 30
RULES_KEPT = 12
NOTES_FOR_THE_MODEL = 30
WORTH_A_MODEL = 4  # turns
LONGEST_TOKENS = 250


class Note(NamedTuple):
    """A TurnNote row."""

    message_id: int
    reply_id: int | None
    topic: str
    entities: list[str]
    importance: int
    overrides: bool
    request: str
    text: str


class Written(BaseModel):
    summary: str


def extractive(notes: Sequence[Note]) -> str:
    """Every number and rule, how the topic began, and where it stands."""
    parts = [f"Numbers: {', '.join(numbers)}."] if (numbers := _numbers(notes)) else []
    ends = dict.fromkeys([notes[0].text, notes[-1].text])
    parts += [f'Asked: "{rule}"' for rule in _rules(notes) if not any(rule in end for end in ends)]
    return " ".join([*parts, " … ".join(ends)])


def by_model(notes: Sequence[Note]) -> str | None:
    """The model's summary, if there is a model and what it wrote is faithful."""
    if not llm.configured() or len(notes) < WORTH_A_MODEL:
        return None
    data = {
        "numbers": _numbers(notes),
        "requests": _rules(notes),
        "turns": [note.text for note in notes[-NOTES_FOR_THE_MODEL:]],
    }
    try:
        text = llm.complete_json((DATA / "summary.txt").read_text(encoding="utf-8"), data, Written).summary.strip()
    except llm.LLMError:
        return None
    return text if text and tokens.count(text) <= LONGEST_TOKENS and is_faithful(text, notes) else None


def is_faithful(summary: str, notes: Sequence[Note]) -> bool:
    """It loses and invents no number, keeps every rule with its "only" or "never", and hardens no guess."""
    known = {entity for note in notes for entity in note.entities}
    if not set(_numbers(notes)) <= set(identifiers(summary)) <= known:
        return False
    written = sentences(summary)
    rules = [sentence for rule in _rules(notes) for sentence in sentences(rule)]
    said = [sentence for note in notes for sentence in sentences(note.text.split(" | ")[0].partition(": ")[2])]
    guesses = [sentence for sentence in said if says("hedge", sentence)]
    return all(any(_keeps(rule, sentence) for sentence in written) for rule in rules) and not any(
        _overlap(guess, sentence) >= 0.4 and not says("hedge", sentence) for guess in guesses for sentence in written
    )


def _keeps(rule: str, sentence: str) -> bool:
    return _overlap(rule, sentence) == 1 and says("limiting", rule) <= says("limiting", sentence)


def _overlap(original: str, sentence: str) -> float:
    terms = set(lexical.terms(original))
    return len(terms & set(lexical.terms(sentence))) / len(terms) if terms else 1.0


def _numbers(notes: Sequence[Note]) -> list[str]:
    return list(dict.fromkeys(entity for note in notes for entity in note.entities))[-NUMBERS_KEPT:]


def _rules(notes: Sequence[Note]) -> list[str]:
    return list(dict.fromkeys(note.request for note in notes if note.importance == Importance.RULE))[-RULES_KEPT:]
