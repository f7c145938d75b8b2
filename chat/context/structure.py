"""What kind of thing a turn was, what it was about, and how much it matters later."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

from language import data, lexical, tokens

DATA = Path(__file__).parent / "data"
SENTENCE_END = re.compile(r"(?<=[。！？；\n])|(?<=[.!?;])(?=\s)")
# Five digits or more, with any letters and dashes that belong to them; or a shorter number after "#".
IDENTIFIER = re.compile(
    r"(?<![A-Za-z0-9.-])(?!\d{4}-\d\d-\d\d(?!\d))(?=(?:[A-Za-z-]{0,8}\d){5})[A-Za-z0-9]++(?:-[A-Za-z0-9]++)*+(?!\.\d)"
    r"|(?<=#)[A-Za-z]{0,4}\d{3,4}(?!\d)"
)
NOTE_TOKENS = 20
REQUEST_TOKENS = 80
ENTITIES_KEPT = 8
GENERAL = "general"
OWN_TOPICS = {"policy", "complaint"}
NO_TOPIC = {"answer", "smalltalk", "other", "memory", "human"}


class Importance(IntEnum):
    CHATTER = 0
    ORDINARY = 1
    SPECIFIC = 2
    WISH = 3
    RULE = 4


@dataclass(frozen=True)
class Structure:
    """`request` holds the sentences in which the customer lays down a rule or a wish, word for word.

    `note` gives each side's kind (statement, question, explanation or tool result) and first words.
    """

    entities: list[str]
    importance: int
    overrides: bool
    request: str
    note: str


def describe(said: str, answered: str = "", *, used_tools: bool = False) -> Structure:
    parts = sentences(said)
    told = [sentence for sentence in parts if not says("question", sentence)]
    rules = [sentence for sentence in told if says("firm", sentence) and not says("hedge", sentence)]
    wishes = [sentence for sentence in told if says("wish", sentence) or says("firm", sentence)]
    request = " ".join(_clip(sentence, REQUEST_TOKENS) for sentence in wishes)
    entities = identifiers(f"{said}\n{answered}")[:ENTITIES_KEPT]
    if wishes:
        importance = Importance.RULE if rules else Importance.WISH
    elif entities or used_tools:
        importance = Importance.SPECIFIC
    else:
        importance = Importance.ORDINARY if len(lexical.terms(said[:80])) > 2 else Importance.CHATTER
    note = f"customer's {_kind(parts)}: {_clip(said, NOTE_TOKENS)}"
    if answered:
        reply_kind = "tool result" if used_tools else _kind(sentences(answered))
        note += f" | our {reply_kind}: {_clip(answered, NOTE_TOKENS)}"
    if lost := [entity for entity in entities if entity not in note]:
        note += f" ({', '.join(lost)})"
    overrides = any(says("override", sentence) for sentence in told)
    return Structure(entities, int(importance), overrides, request, note)


def topic_of(intents: Sequence[str], order_id: str | None, previous: str) -> str:
    """Each order is a topic, as are policy and complaints. Answers and small talk stay in the topic at hand."""
    intent = next((name for name in intents if name not in NO_TOPIC), None)
    if intent in OWN_TOPICS:
        return intent
    if order_id and (intent or "answer" in intents):
        return f"order {order_id}"
    return "orders" if intent else previous or GENERAL


def sentences(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (part.strip() for part in SENTENCE_END.split(text)))))


def identifiers(text: str) -> list[str]:
    """Order, tracking and ticket numbers, each once."""
    return list(dict.fromkeys(IDENTIFIER.findall(text)))


def says(pattern: str, sentence: str) -> bool:
    return bool(_patterns()[pattern].search(sentence if sentence.isascii() else lexical.normalise(sentence)))


def _kind(parts: list[str]) -> str:
    return next((kind for kind in ("question", "explanation") if any(says(kind, s) for s in parts)), "statement")


def _clip(text: str, limit: int) -> str:
    start = tokens.head(text[: limit * 8], limit)
    # Half a number would read as another number.
    return text if start == text else re.sub(r"[A-Za-z0-9-]{1,40}$", "", start).rstrip() + "…"


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    languages = [data.load(DATA, language) for language in data.LANGUAGES]
    return {
        name: re.compile("|".join(pattern for language in languages for pattern in language[name]), re.IGNORECASE)
        for name in languages[0]
    }
