"""Reads one message in the light of the open question."""

from dataclasses import dataclass, replace
from typing import cast

from chat.understanding import acts, clauses, cues, guessing, orders, phrases, products, requests
from chat.understanding.acts import Act
from chat.understanding.guessing import CERTAIN, PLAUSIBLE, SURE, Guess
from chat.understanding.requests import FAULT

REMEDIES = ("refund", "exchange")
# What it takes for the classifier to overrule a cue, or to leave an open question for something off topic.
BEYOND_DOUBT = 0.9


@dataclass(frozen=True)
class Reading:
    intents: tuple[str, ...]
    negated: tuple[str, ...] = ()
    clauses: tuple[tuple[str, str], ...] = ()
    unsure: tuple[str, ...] = ()
    confidence: float = 1.0
    act: Act | None = None
    angry: bool = False
    smalltalk: str | None = None
    memory_act: str | None = None
    fragment: bool = False  # an answer, when nothing was asked


def warm_up() -> None:
    """Loads or trains the classifiers, and compiles the cues. It needs no database."""
    sample = "i dont want a refund, just the invoice, 查一下订单"
    guessing.load_classifiers(sample)
    acts.act_of(sample, task="refund", confirming=True)
    clauses.without_negated(sample)


def read(text: str, *, expecting: str | None = None, task: str | None = None) -> Reading:
    """`task` is the intent in hand. `expecting` is the kind of question that is open, if one is:
    confirmation, order, choice, free_text, address or size.
    """
    plain, in_dialogue = cues.plain(text), bool(expecting or task)
    act = acts.act_of(plain, task=task, confirming=expecting == "confirmation")
    if act == "affirm" and task and products.blank_out(plain) != plain:
        return Reading((task,), clauses=((text, task),), act=act)  # The caller checks that it is the same order.
    if act in ("affirm", "deny") or (act and cues.has("consent.ambiguous", plain)):
        return _as_answer(Reading((), act=act), text, in_dialogue)
    rest, negated = clauses.without_negated(text)
    if not rest.strip():
        return _as_answer(Reading((), negated, act="drop" if negated else None), text, in_dialogue)
    found = requests.find(rest)
    main = found[0]
    act = act or _implied_act(main, negated)
    reading = Reading((), negated, confidence=main.confidence, act=act, angry=cues.has("mood.angry", plain))
    if _is_repair(main, reading, in_dialogue) or _answers(main, plain, expecting, task):
        told = main.detail if main.intent == "memory" else None
        return _as_answer(replace(reading, memory_act=told), text, in_dialogue)
    return _as_requests(reading, found)


def _implied_act(main: Guess, negated: tuple[str, ...]) -> Act | None:
    if negated and not main.requests(SURE):
        return None if cues.has("clauses.request", cues.plain(main.text)) else "drop"
    implied = main.intent == "answer" and main.confidence >= CERTAIN and main.detail in cues.table("acts")
    return cast(Act, main.detail) if implied else None


def _is_repair(main: Guess, reading: Reading, in_dialogue: bool) -> bool:
    """Whether the act is all that the message has to say."""
    if reading.act is None or (main.intent == "other" and main.confidence >= BEYOND_DOUBT and not in_dialogue):
        return False
    if reading.act == "drop" and main.intent in reading.negated:
        return True
    return not main.requests(BEYOND_DOUBT if reading.act in ("why", "repeat", "restart") else CERTAIN)


def _answers(main: Guess, plain: str, expecting: str | None, task: str | None) -> bool:
    """Whether the message replies to us, rather than asking for something."""
    if main.intent == "answer":
        return True
    asks = cues.has("clauses.request", plain)
    if expecting == "free_text":
        leaves = main.intent == "human" or (asks and main.intent not in (task, "complaint"))
        return not (leaves and main.requests(CERTAIN))
    if expecting and main.label == FAULT:
        return task in (*REMEDIES, "complaint")
    if expecting in ("address", "size") and main.label in (task, "memory.tell"):
        return True
    if expecting == "order" and not asks and any(cue.search(plain) for cue in cues.table("statuses").values()):
        return main.intent == "track_order"
    if expecting in ("order", "choice", "address", "size"):
        return main.confidence < (SURE if asks else BEYOND_DOUBT if main.intent == "other" else CERTAIN)
    return False


def _as_answer(reading: Reading, text: str, in_dialogue: bool) -> Reading:
    if in_dialogue:
        intent = "answer"
    elif reading.act or reading.negated:
        intent = "smalltalk"
    else:
        intent = "track_order" if orders.has_number(text) else "other"
    return replace(reading, intents=(intent,), clauses=((text, intent),), fragment=intent == "other")


def _as_requests(reading: Reading, found: list[Guess]) -> Reading:
    main = found[0]
    likeliest = [(intent, chance) for intent, chance in main.ranking if phrases.is_request(intent)][:2]
    unsure: tuple[str, ...] = REMEDIES if main.label == FAULT else ()
    if main.confidence < SURE and (main.intent != "other" or likeliest[0][1] >= PLAUSIBLE):
        unsure = unsure or tuple(intent for intent, _ in likeliest)
        best, chance = likeliest[0]
        intent = best if chance >= PLAUSIBLE else "other"
        if intent != main.intent:
            found = [Guess(main.text, intent, ((intent, chance),)), *found[1:]]
    details = {guess.intent: guess.detail for guess in found}
    return replace(
        reading,
        intents=tuple(details),
        negated=tuple(intent for intent in reading.negated if intent not in details),
        clauses=tuple((guess.text, guess.intent) for guess in found),
        unsure=unsure,
        smalltalk=details.get("smalltalk"),
        memory_act=details.get("memory"),
    )
