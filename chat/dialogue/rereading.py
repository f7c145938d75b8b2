"""Some words mean something else in the light of what has just happened, which the classifier does not know."""

import re
from dataclasses import replace

from chat.dialogue import choosing, cues, restating
from chat.dialogue.desk import Desk
from chat.tasks import declared
from chat.understanding.reading import Reading, read

LONGEST_DIGRESSION_BYTES = 60
LONGEST_VERB_BYTES = 12
MOST_PARTS = 6


def reread(desk: Desk) -> None:
    if desk.turn.message.extras.get("action"):
        return
    for rule in RULES:
        if reading := rule(desk):
            desk.reading = replace(reading, angry=desk.reading.angry, negated=desk.reading.negated)
            return


def just_done(desk: Desk) -> bool:
    done = desk.state.current_step in ("ticket_created", "changed")
    return done and not choosing.names_another_order(desk, desk.text)


def _taking_back(desk: Desk) -> Reading | None:
    """In the middle of a refund, a bare "cancel that" means the refund and not the order."""
    asks_for_more = bool(cues.named_tasks(desk.text) - {"cancel_order", desk.state.intent})
    other_task = desk.task is not None and desk.task.name != "cancel_order"
    if (other_task and cues.has("bare_cancel", desk.text)) or (
        cues.has("undo", desk.text) and just_done(desk) and not asks_for_more
    ):
        return Reading(("answer",), act="drop")
    return None


def _objection(desk: Desk) -> Reading | None:
    """After a refusal: "why not?"."""
    state = desk.state
    if state.current_step != "refused" or not (desk.upset or cues.has("objection", desk.text)):
        return None
    moves_on = cues.has("complaining", desk.text) or any(
        task.name not in (state.intent, "complaint") for task in desk.asked_for
    )
    return None if moves_on or choosing.names_another_order(desk, desk.text) else Reading(("answer",), act="why")


def _harking_back(desk: Desk) -> Reading | None:
    """With a task set aside: "that return from last time"."""
    state = desk.state
    if state.in_hand or not state.waiting or desk.reading.act:
        return None
    if desk.reading.intents == ("track_refund",) and declared()[state.waiting[0].intent].money and not desk.tickets:
        return Reading(("answer",), act="resume")
    if desk.asked_for:
        return None
    if cues.has("last_time", desk.text) or cues.named_tasks(desk.text) & set(state.intents):
        return Reading(("answer",), act="resume")
    return None


def _giving_up_waiting(desk: Desk) -> Reading | None:
    """On hearing where an order is: "then I don't want it"."""
    state = desk.state
    just_tracked = state.intent == "track_order" and state.order_id and not state.requests
    return (
        Reading(("cancel_order",)) if just_tracked and not desk.asked_for and cues.has("unwanted", desk.text) else None
    )


def _leaving_free_text(desk: Desk) -> Reading | None:
    """Almost anything answers "what happened?", except a short question about something else."""
    asked_for_field = desk.task is not None and desk.before.question in desk.task.fields
    if not asked_for_field or desk.asked_for or len(desk.text.encode()) > LONGEST_DIGRESSION_BYTES:
        return None
    if desk.reading.act in ("why", "repeat", "drop") or not cues.has("question", desk.text):
        return None
    alone = read(desk.text)
    return (
        alone if alone.intents[0] in declared().keys() - {desk.state.intent, "complaint"} and not alone.unsure else None
    )


def _other_remedy(desk: Desk) -> Reading | None:
    """Asked to confirm a refund: "yes, but as an exchange"."""
    task, reading = desk.task, desk.reading
    if task is None or task.change is None or reading.act not in (None, "correct", "hesitate"):
        return None
    if any(not (each.aside and reading.act == "correct") for each in desk.asked_for):
        return None
    named = [declared()[name] for name in cues.named_tasks(desk.text) - set(reading.negated) if name in declared()]
    rivals = [each.name for each in named if task.name in each.replaces]
    if len(rivals) != 1 or choosing.names_another_order(desk, desk.text):
        return None
    return Reading((rivals[0],))


def _wrong_order(desk: Desk) -> Reading | None:
    """ "Typo, it's 1042" corrects the task in hand, unless the words themselves ask for another."""
    if desk.task is None or not cues.has("mistaken", desk.text) or cues.named_tasks(desk.text):
        return None
    return Reading(("answer",), act="correct") if choosing.find(desk, desk.text).by == "number" else None


def _verb_and_number(desk: Desk) -> Reading | None:
    """A long number drowns the one word beside it, and the message passes for a bare order number."""
    if desk.reading.intents != ("track_order",) or desk.reading.negated or cues.has("question", desk.text):
        return None
    named = cues.named_tasks(desk.text) & {name for name, task in declared().items() if task.change}
    terse = len(re.sub(r"[\W\d]", "", desk.text).encode()) <= LONGEST_VERB_BYTES
    return Reading(tuple(named)) if terse and len(named) == 1 else None


def _one_request_an_order(desk: Desk) -> Reading | None:
    """Two orders and one request may be two requests run together: "check the boots then cancel the hat"."""
    if len(desk.asked_for) > 1 or desk.reading.act or desk.reading.negated:
        return None
    if len(choosing.find(desk, desk.text).matches) < 2:
        return None
    parts = [part for part in cues.without("pause", desk.text).split("\n") if part.strip()][:MOST_PARTS]
    readings = [(part, read(part)) for part in parts if choosing.find(desk, part).by in ("item", "number")]
    clauses = tuple((part, each.intents[0]) for part, each in readings if not each.unsure)
    intents = tuple(dict.fromkeys(intent for _, intent in clauses))
    about_orders = all(intent in declared() and not declared()[intent].aside for intent in intents)
    return Reading(intents, clauses=clauses) if len(intents) > 1 and about_orders else None


RULES = (
    restating.as_consent,
    _taking_back,
    _objection,
    _harking_back,
    _giving_up_waiting,
    _wrong_order,
    _verb_and_number,
    _leaving_free_text,
    _one_request_an_order,
    _other_remedy,
)
