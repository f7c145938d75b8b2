"""Taking the task in hand, then each queued one, as far as it can go without the customer."""

from dataclasses import replace

from chat.dialogue import choosing, fields, guests, opening, progress
from chat.dialogue.desk import Desk
from chat.tasks import Task
from chat.tools import registry


def carry_on(desk: Desk) -> None:
    """Stops at the first question, since a reply asks only one."""
    while desk.state.question is None and not (desk.turn.handoff or desk.leaving):
        if desk.task is None and not _take_next(desk):
            _offer_to_resume(desk)
            return
        assert desk.task
        _advance(desk, desk.task)
        if desk.task:
            return
        desk.new_paragraph()


def _take_next(desk: Desk) -> bool:
    """A queued request starts by itself, and so does a waiting one when the talk is of the same order."""
    state = desk.state
    if not state.waiting:
        return False
    request = state.waiting[0]
    interrupted = desk.before.in_hand
    just_set_aside = interrupted is not None and interrupted.asked_in == request.asked_in
    same_order = state.order_id in (None, request.order_id) and state.current_step == "answered"
    just_tracked = state.intent == "track_order" and "answered" in state.steps and request.order_id is not None
    if not (request.queued or (same_order and (just_set_aside or just_tracked))):
        return False
    desk.state = progress.start(state, request)
    return True


def _offer_to_resume(desk: Desk) -> None:
    """Once a session: someone who lets the offer pass is not asked again."""
    if not desk.state.waiting:
        return
    request, *rest = desk.state.waiting
    carried = not desk.turn.history and request.asked_in != desk.turn.message.pk
    if carried or not request.offers:
        desk.new_paragraph()
        desk.tell("offer_carried" if carried else "offer_resume", task=opening.title(desk.voice, request, desk.orders))
        desk.update(waiting=(replace(request, offers=request.offers + 1), *rest))
        desk.expect("resume", *opening.resume_buttons(desk.voice))


def _advance(desk: Desk, task: Task) -> None:
    """Order, then policy, then the task's own tool. Each turn starts again at the order, which may have changed."""
    if desk.state.order_id is None and task.order == "required" and not _find_order(desk, task):
        return
    if desk.sentences[-1:] == ["\n"] and desk.state.proposal:
        desk.tell("reminder", task=desk.voice.say("name", task))
    order = {"order_id": desk.state.order_id} if desk.state.order_id else {}
    calls: list[tuple[str, dict[str, object]]] = [(task.tool, {**order})]
    if task.proposes:
        calls = [("get_order", {**order})] if order else []
        calls += [("check_policy", {**order, "task": task.name})] if task.change else []
        calls += [("propose", {**order, "task": task.name, "details": fields.given(desk.state.details)})]
    for name, arguments in calls:
        result = registry.call(desk, name, **arguments)
        if result.status == "error" or (name == "get_order" and result.status == "empty"):
            break
    desk.sentences.append(result.message)
    if result.status == "empty" and desk.task:
        desk.state = progress.drop(desk.state)


def _find_order(desk: Desk, task: Task) -> bool:
    if guests.must_prove(desk):
        return guests.prove(desk)
    choosing.ask_which(desk, task)
    return False
