"""The things that a message asks for, from guesses at the whole of it and at each clause."""

from dataclasses import dataclass, replace

from chat.understanding import clauses, guessing
from chat.understanding.clauses import Clause
from chat.understanding.guessing import CERTAIN, SURE, Guess

MOST_CLAUSES = 5
FAULT = "refund.fault"
# Said beside a request, these follow it, in this order.
ASIDES = ("memory", "complaint")


@dataclass(frozen=True)
class Part:
    place: int
    clause: Clause
    guess: Guess

    @property
    def is_task(self) -> bool:
        return self.guess.intent not in ASIDES and self.guess.label != FAULT


def find(text: str) -> list[Guess]:
    """One guess for each intent, the main one first, each with the words that belong to it."""
    pieces = clauses.split(text)
    places = guessing.most_telling([piece.text for piece in pieces], MOST_CLAUSES) if len(pieces) > 1 else []
    whole, *guesses = guessing.guess(text, [pieces[place].text for place in places])
    parts = [Part(place, pieces[place], guess) for place, guess in zip(places, guesses, strict=True)]
    clear = [part for part in parts if part.guess.requests(SURE if part.clause.further else CERTAIN)]
    asked = _asked(clear, whole)
    if len({part.guess.intent for part in asked}) > 1:
        found = _with_own_words(asked, pieces)
    else:
        found = [replace(asked[0].guess if asked else _best_reading(clear, whole), text=text)]
    asides = {part.guess.intent: part.guess for part in clear}
    taken = {guess.intent for guess in found}
    return found + [asides[intent] for intent in ASIDES if intent in asides and intent not in taken]


def _asked(clear: list[Part], whole: Guess) -> list[Part]:
    """The clauses that are requests. In "it's late, refund me", the first is only the reason for the second."""
    tasks = [part for part in clear if part.is_task and not part.clause.conditional]
    listed = any(part.clause.further for part in tasks)
    asked = [part for part in tasks if part.clause.asks or listed]
    if listed or whole.intent in ASIDES or whole.intent in {part.guess.intent for part in asked}:
        return asked
    # Out of its context, "has it gone through?" means something else than after "I'm owed a refund".
    return [] if whole.requests(CERTAIN) and len(asked) == 1 and whole.label != FAULT else asked


def _best_reading(clear: list[Part], whole: Guess) -> Guess:
    """The whole message, unless it is vague or mostly a grievance and one clause is clearer."""
    stated = [part for part in clear if not part.clause.conditional]
    if whole.intent == "complaint":
        stated = [part for part in stated if part.is_task]
    elif whole.requests(SURE):
        return whole
    return max((part.guess for part in stated), key=lambda guess: guess.confidence, default=whole)


def _with_own_words(asked: list[Part], pieces: list[Clause]) -> list[Guess]:
    """A clause between two requests leads up to the second, unless it comes before an "also"."""
    found: dict[str, Guess] = {}
    start = 0
    for part, following in zip(asked, [*asked[1:], None], strict=True):
        end = len(pieces)
        if following:
            between = range(part.place + 1, following.place + 1)
            end = next((place for place in between if pieces[place].further), part.place + 1)
        words = [piece.text for piece in pieces[start:end]]
        if earlier := found.get(part.guess.intent):
            words.insert(0, earlier.text)
        found[part.guess.intent], start = replace(part.guess, text=", ".join(words)), end
    return list(found.values())
