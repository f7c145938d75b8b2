"""Yes, no, never mind, why, again, go back, start over: written once, for every task and both planners."""

from collections.abc import Callable
from dataclasses import replace

from chat.dialogue import choosing, consent, cues, fields, opening, progress, remembering, rereading
from chat.dialogue.desk import Desk
from chat.planning import Button
from chat.tasks import declared
from chat.tools import registry
from memory import exclusions
from sessions_app.state import State


def apply(desk: Desk) -> bool:
    """Says whether that dealt with the whole message."""
    _forget_negated(desk)
    act = desk.reading.act
    if act not in ACTS or not ACTS[act](desk):
        return False
    if act != "affirm":
        desk.turn.causes.append(f"repair: {act}")
    return not desk.asked_for


def _affirm(desk: Desk) -> bool:
    question = _question(desk)
    if question == "confirmation":
        return _confirm(desk)
    if question == "resume":
        return _resume(desk)
    if question == "person":
        _used_up(desk, "human")
        desk.sentences.append(registry.call(desk, "call_person").message)
        return True
    if question in remembering.QUESTIONS:
        return remembering.decide(desk, agreed=True)
    return question == "retry"


def _confirm(desk: Desk) -> bool:
    """Consent must answer the reply that showed the proposal, and name no other order."""
    proposal = desk.state.proposal
    if proposal is None or (desk.turn.crossed and not _pressed(desk)):
        return False
    own_words = [text for text, intent in desk.reading.clauses if intent == proposal.intent]
    if any(choosing.names_another_order(desk, text) for text in own_words):
        return False
    _used_up(desk, proposal.intent)
    if not _pressed(desk) and consent.only_acknowledged(desk, proposal):
        desk.tell("please_be_clear")
        return True
    consent.carry_out(desk, proposal)
    return True


def _deny(desk: Desk) -> bool:
    question, proposal = _question(desk), desk.state.proposal
    if question in remembering.QUESTIONS:
        return remembering.decide(desk, agreed=False)
    if question in (None, "person", "choice"):
        if question and not desk.task:
            desk.tell("tell_me_more" if question == "choice" else "acknowledged")
        return question is not None
    if desk.task and (choosing.names_another_order(desk, desk.text) or fields.given(fields.read(desk.task, desk.text))):
        return _correct(desk)
    suggested = proposal.details.keys() - fields.given(desk.state.details).keys() if proposal else ()
    if suggested and not _pressed(desk):
        desk.update(details=desk.state.details | dict.fromkeys(suggested, fields.DECLINED), proposal=None)
        return True
    return _drop(desk)


def _drop(desk: Desk) -> bool:
    state = desk.state
    if desk.before.question in remembering.QUESTIONS:
        return remembering.decide(desk, agreed=False)
    if state.in_hand:
        desk.state = progress.drop(state)
    elif state.waiting and state.waiting == desk.before.waiting:
        desk.update(waiting=state.waiting[1:])
    elif not desk.before.requests:
        return _nothing_to_drop(desk)
    if not any(task.proposes for task in desk.asked_for):
        desk.tell("dropped")
    return True


def _nothing_to_drop(desk: Desk) -> bool:
    if desk.asked_for or (desk.memory and desk.memory.kind != "nothing"):
        return False
    if not rereading.just_done(desk) and choosing.find(desk, desk.text).by in ("number", "item"):
        return False
    if rereading.just_done(desk):
        desk.tell("too_late_to_drop")
        desk.sentences.append(desk.offer_person())
    else:
        desk.tell("acknowledged")
    return True


def _correct(desk: Desk) -> bool:
    """What is wrong is for the planner to find out. Until it has, there is nothing to consent to."""
    task = desk.task
    was_shown = desk.state.proposal is not None
    desk.update(proposal=None, ticket_draft=None)
    if not (was_shown and task and task.required) or desk.asked_for or cues.has("the_order", desk.text):
        return False
    found = choosing.find(desk, desk.text)
    if found.matches or found.unknown_number or fields.read(task, desk.text):
        return False
    # "Not that one", said of a new address, is about the address.
    desk.update(details=desk.state.details | dict.fromkeys(task.required, fields.DECLINED))
    return True


def _hesitate(desk: Desk) -> bool:
    if desk.task is None or desk.reading.intents != ("answer",) or choosing.names_another_order(desk, desk.text):
        return False
    if fields.given(fields.read(desk.task, desk.text)):
        return False
    ambiguous = cues.has("bare_cancel", desk.text)
    desk.tell("please_be_clear" if ambiguous else "take_your_time" if desk.state.proposal else "no_rush")
    return True


def _resume(desk: Desk) -> bool:
    state = desk.state
    named = [request for request in state.requests if request.intent in desk.reading.intents]
    request = next(iter(named or state.requests), None)
    if request is None:
        if any(task.name != "memory" for task in desk.asked_for):
            return False
        desk.tell("nothing_to_resume")
        desk.tell("how_can_i_help")
    elif request != state.in_hand:
        if request.order_id is None and len(meant := choosing.find(desk, desk.text).matches) == 1:
            request = replace(request, order_id=meant[0].number)
        desk.state = progress.start(progress.make_room(state, request), request)
        desk.tell("resuming", task=desk.voice.say("name", declared()[request.intent]))
    if request is None or not choosing.names_another_order(desk, desk.text):
        _used_up(desk, "memory", *state.intents[:1], *(each.intent for each in named))
    return True


def _why(desk: Desk) -> bool:
    question = "person" if desk.state.current_step == "refused" else desk.before.question
    if question is None and desk.asked_for:
        return False
    key = f"why_{question}"
    desk.tell(key if desk.voice.knows(key, desk.task) else "why_other" if desk.task is None else "why_field", desk.task)
    _used_up(desk, *desk.reading.intents)
    if question == "person":
        desk.sentences.append(desk.offer_person())
    return True


def _repeat(desk: Desk) -> bool:
    """An open task is put again in full, with its buttons. Anything else is said again as it was."""
    _used_up(desk, *desk.reading.intents)
    if desk.task:
        desk.before = replace(desk.before, question=None, proposal=None)
        return True
    last = next((each for each in reversed(desk.turn.history) if each.role != "customer"), None)
    if last is None or last.id in exclusions.of(desk.turn.customer).withdrawn:
        desk.tell("cannot_repeat" if last else "nothing_to_repeat")
        desk.tell("how_can_i_help")
    else:
        desk.sentences.append(last.text)
        buttons = (Button(**button) for button in last.extras.get("buttons", ()))
        desk.update(question=desk.before.question, options=desk.before.options)
        desk.buttons = list(buttons)
    return True


def _restart(desk: Desk) -> bool:
    desk.state = progress.with_risk(State(version=desk.state.version, status="consulting", upset=desk.state.upset))
    desk.tell("restarted")
    if not desk.asked_for:
        desk.tell("how_can_i_help")
        desk.buttons = list(opening.menu(desk.voice))
    return True


def _forget_negated(desk: Desk) -> None:
    unwanted = set(desk.reading.negated) - set(desk.reading.intents)
    if desk.state.in_hand and desk.state.intent in unwanted:
        desk.state = progress.drop(desk.state)
    desk.update(waiting=tuple(request for request in desk.state.waiting if request.intent not in unwanted))


def _question(desk: Desk) -> str | None:
    """A proposal's own buttons answer it even if something else has been asked since."""
    return "confirmation" if _pressed(desk) else desk.before.question


def _pressed(desk: Desk) -> bool:
    return str(desk.turn.message.extras.get("action")).startswith(("confirm:", "decline:"))


def _used_up(desk: Desk, *intents: str) -> None:
    """These were part of the answer, and are no new request."""
    left = tuple(intent for intent in desk.reading.intents if intent not in intents)
    desk.reading = replace(desk.reading, intents=left or ("answer",), unsure=())


ACTS: dict[str | None, Callable[[Desk], bool]] = {
    "affirm": _affirm,
    "deny": _deny,
    "drop": _drop,
    "correct": _correct,
    "hesitate": _hesitate,
    "resume": _resume,
    "why": _why,
    "repeat": _repeat,
    "restart": _restart,
}
