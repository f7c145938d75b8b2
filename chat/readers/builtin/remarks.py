"""Courtesies, and words about the conversation itself."""

from chat import commands as c
from chat.readers.builtin.parsing import Clause, Parsed
from chat.understanding.guessing import CERTAIN, SURE
from chat.view import View

REMARKS = {
    "smalltalk": "chat",
    **{f"smalltalk.{kind}": kind for kind in ("greeting", "thanks", "praise", "goodbye", "identity", "more")},
    **{f"answer.{kind}": kind for kind in ("hesitate", "unknown", "why", "repeat", "restart", "later")},
    "answer.photo": "has_photo",
}
# When a message holds several, the first of these is the one to answer.
MOST_TELLING = (
    "restart",
    "why",
    "repeat",
    "has_photo",
    "later",
    "identity",
    "unknown",
    "more",
    "hesitate",
    "goodbye",
    "praise",
    "thanks",
)
LONGEST_LEAD_IN = 9  # bytes
IN_PASSING = ("greeting", "thanks", "chat", "unknown", "why")  # not worth answering beside a request
DECLINING = ("answer.drop", "answer.decline")
GIVING_UP = (*DECLINING, "answer.keep")


def labels(parsed: Parsed) -> list[str]:
    """What its clauses, and the whole, are surely taken for, other than requests.

    A single word that leads in to something else, as in "sorry, I meant the lamp", has no meaning of its own.
    """
    first, *rest = parsed.clauses
    leads_in = rest and len(first.text.strip().encode()) <= LONGEST_LEAD_IN and parsed.whole.guess.chance >= CERTAIN
    parts = [
        each
        for each in (rest if leads_in else parsed.clauses)
        if each.guess.label != "answer.repeat" or each.has("question")
    ]
    return [each.guess.label for each in (parsed.whole, *parts) if _is_sure(each)]


def remark(parsed: Parsed) -> c.Remark | None:
    kinds = [REMARKS[label] for label in labels(parsed) if label in REMARKS]
    kind = next((each for each in MOST_TELLING if each in kinds), kinds[0] if kinds else None)
    return c.Remark(kind) if kind else None  # type: ignore[arg-type]


def gives_up(parsed: Parsed, view: View) -> bool:
    """ "Never mind", "I'll keep them", or a refusal of what is being done."""
    refused = parsed.whole.negated & {*view.state.intents, *(("refund", "cancel_order") if _repaying(view) else ())}
    return bool(refused) or any(label in GIVING_UP for label in labels(parsed))


def _repaying(view: View) -> bool:
    return not view.state.requests or bool({"refund", "cancel_order"} & set(view.state.intents))


def _is_sure(clause: Clause) -> bool:
    guess = clause.guess
    return (
        guess.family in ("answer", "smalltalk")
        and guess.chance >= SURE
        and guess.labels[guess.label] >= SURE * guess.chance
    )


def is_pleased(parsed: Parsed) -> bool:
    return "complaint" in parsed.whole.negated or parsed.has("light_hearted") or "smalltalk.praise" in labels(parsed)


def surely_gives_up(clause: Clause) -> bool:
    keeps = clause.guess.label == "answer.keep" and clause.has("kept_before")
    return keeps or sum(clause.guess.labels.get(label, 0) for label in DECLINING) >= CERTAIN
