"""Reads one message in the light of the open question."""

from dataclasses import dataclass, replace
from typing import Literal, cast

from chat.understanding import acts, clauses, cues, guessing, orders, phrases, training
from chat.understanding.acts import Act
from chat.understanding.clauses import Clause
from chat.understanding.guessing import Guess

Expecting = Literal["confirmation", "order", "choice", "free_text", "address", "size"]

# Calibrated probabilities: below SURE the customer is asked; below PLAUSIBLE a reading is not worth offering.
PLAUSIBLE, SURE, CERTAIN = 0.1, 0.45, 0.7
MOST_CLAUSES = 5
# Beside another request, these come last.
ASIDES = ("memory", "complaint")
FAULT, REMEDIES = "refund.fault", ("refund", "exchange")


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
    """Load or train the classifiers, and compile the cues, before the first customer waits for them."""
    training.trained("")
    read("I don't want a refund, 查一下订单")


def read(text: str, *, expecting: Expecting | None = None, task: str | None = None) -> Reading:
    """`expecting` is the kind of question that is open, and `task` the intent in hand."""
    plain = cues.plain(text)
    act = acts.act_of(plain, task=task, confirming=expecting == "confirmation")
    if act in ("affirm", "deny") or (act and cues.has("consent.ambiguous", plain)):
        return _as_answer(Reading((), act=act), text, in_dialogue=bool(expecting or task))
    rest, negated = clauses.without_negated(plain)
    found = _guess_requests(rest if negated else text, rest, expecting)
    main = found[0]
    if negated and not (_wants(main, CERTAIN) and main.label != FAULT):
        act = act or "drop"
    elif not act and main.intent == "answer" and main.confidence >= CERTAIN:
        act = cast(Act | None, main.detail)
    reading = Reading((), negated, confidence=main.confidence, act=act, angry=_angry(plain))
    if _answers(main, reading, expecting, task):
        told = main.detail if main.intent == "memory" else None
        return _as_answer(replace(reading, memory_act=told), text, in_dialogue=bool(expecting or task))
    return _as_requests(reading, found)


def _guess_requests(text: str, plain: str, expecting: Expecting | None) -> list[Guess]:
    """A guess for each thing that is asked, the main one first."""
    parts = {clause.text: clause for clause in clauses.split(plain)}
    telling = guessing.most_telling(list(parts), MOST_CLAUSES) if len(parts) > 1 else []
    whole, *guesses = guessing.guess(text, telling)
    clear = [(parts[guess.text], guess) for guess in guesses if _wants(guess, CERTAIN)]
    asked = [guess for clause, guess in clear if clause.asks and guess.label != FAULT]
    asked = _without_lead_in(asked, clear, whole)
    if not any(guess.intent not in ASIDES for guess in asked):
        stated = [guess for clause, guess in clear if not clause.conditional]
        vague = stated and not _wants(whole, SURE)
        asked.insert(0, max(stated, key=lambda guess: guess.confidence) if vague else whole)
    tasks = [guess for _, guess in clear if guess.intent not in ASIDES and guess.label != FAULT]
    if asked[0].intent == "complaint":
        asked += tasks[:1]
    found: dict[str, Guess] = {}
    for guess in asked + [guess for _, guess in clear if guess.intent in ASIDES]:
        found.setdefault(guess.intent, guess)
    ranked = sorted(
        found.values(), key=lambda guess: guess.intent in ASIDES and guess is not whole or guess.intent == "complaint"
    )
    if len([guess for guess in ranked if guess.intent not in ASIDES]) <= 1:
        ranked[0] = replace(ranked[0], text=text)  # One request: the whole message may name its order.
    return [ranked[0], *(guess for guess in ranked[1:] if phrases.is_request(guess.intent))]


def _without_lead_in(asked: list[Guess], clear: list[tuple[Clause, Guess]], whole: Guess) -> list[Guess]:
    """ "Too small, what can I do?" is no general question: a lone one yields to a clear reading of the whole."""
    if _wants(whole, CERTAIN) and whole.intent not in ASIDES and all(guess.intent != whole.intent for guess in asked):
        if any(clause.further for clause, _ in clear):
            return [guess for _, guess in clear if guess.intent == whole.intent][:1] + asked
        return [guess for guess in asked if guess.intent != "policy"]
    return asked


def _wants(guess: Guess, least: float) -> bool:
    return phrases.is_request(guess.intent) and guess.confidence >= least


def _angry(plain: str) -> bool:
    return cues.has("mood.angry", plain)


def _answers(main: Guess, reading: Reading, expecting: Expecting | None, task: str | None) -> bool:
    """Whether the message replies to us, rather than asking for something."""
    if main.intent == "answer" or main.intent in reading.negated and reading.act == "drop":
        return True
    if reading.act in ("why", "repeat", "restart") and not _wants(main, 0.9):
        return True
    if reading.act and not _wants(main, CERTAIN) and (expecting or task or not _wants(main, SURE)):
        return main.intent != "other" or bool(expecting or task) or main.confidence < CERTAIN
    asks = cues.has("clauses.request", cues.plain(main.text))
    if expecting == "free_text":
        leaves = main.intent == "human" or (asks and main.intent not in (task, "complaint"))
        return not (leaves and _wants(main, CERTAIN))
    if expecting in ("address", "size") and main.label in (task, FAULT, "memory.tell"):
        return True
    if expecting in ("order", "choice", "address", "size"):
        return main.confidence < (SURE if asks else CERTAIN) or (
            main.intent == "other" and not asks and main.confidence < 0.9
        )
    return False


def _as_answer(reading: Reading, text: str, *, in_dialogue: bool) -> Reading:
    if in_dialogue:
        intent = "answer"
    elif reading.act or reading.negated:
        intent = "smalltalk"
    else:
        intent = "track_order" if orders.has_number(text) else "other"
    return replace(reading, intents=(intent,), clauses=((text, intent),), fragment=intent == "other")


def _as_requests(reading: Reading, found: list[Guess]) -> Reading:
    main, details = found[0], {guess.intent: guess.detail for guess in found}
    unsure: tuple[str, ...] = ()
    if main.label == FAULT:
        unsure = REMEDIES
    elif main.confidence < SURE and phrases.is_request(main.intent):
        unsure = tuple([intent for intent, _ in main.ranking if phrases.is_request(intent)][:2])
    return replace(
        reading,
        intents=tuple(details),
        negated=tuple(intent for intent in reading.negated if intent not in details),
        clauses=tuple((guess.text, guess.intent) for guess in found),
        unsure=unsure,
        smalltalk=details.get("smalltalk"),
        memory_act=details.get("memory"),
    )
