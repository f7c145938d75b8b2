"""The steps of a task, and every way in which a task starts, moves, waits or ends. Pure."""

from dataclasses import replace
from typing import Any, NamedTuple

from chat.tasks import declared
from sessions_app.state import Phase, Request, Risk, State, Status


class Step(NamedTuple):
    phase: Phase
    next_action: str | None
    stop_reason: str | None


STEPS = {
    "waiting_for_order_id": Step("collecting", "ask_for_order", "need_info"),
    "waiting_for_details": Step("collecting", "ask_for_details", "need_info"),
    "ready_to_check_order": Step("acting", "get_order", "need_info"),
    "ready_to_check_policy": Step("acting", "check_policy", "need_info"),
    "prepare_ticket": Step("acting", "propose", "need_info"),
    "waiting_for_confirmation": Step("confirming", "carry_out", "need_confirmation"),
    "ticket_created": Step("closing", "wait_for_staff", "need_approval"),
    "changed": Step("closing", None, "completed"),
    "answered": Step("closing", None, "completed"),
    "refused": Step("closing", None, "completed"),
    "dropped": Step("closing", None, "completed"),
    "handed_off": Step("closing", "wait_for_staff", "handoff"),
}
RISKS: tuple[Risk, ...] = ("low", "medium", "high")
TOO_MANY = 2


def move(state: State, step: str, **changes: Any) -> State:
    """Any move voids the proposal, unless it brings one."""
    cleared = {"proposal": None, "ticket_draft": None, "missing_fields": (), "approval_required": False}
    steps = state.steps if state.steps[-1:] == (step,) else (*state.steps, step)
    state = replace(state, current_step=step, steps=steps, **STEPS[step]._asdict(), **cleared | changes)
    return with_risk(replace(state, status=_status(state)))


def with_risk(state: State) -> State:
    task = declared().get(state.intent or "")
    concerns = state.upset + bool(task and task.money)
    return replace(state, risk_level=RISKS[concerns])


def start(state: State, request: Request) -> State:
    """Take a request in hand. Whatever was there must have been finished, dropped or set aside."""
    needs_order = request.order_id is None and declared()[request.intent].order == "required"
    return move(
        replace(state, waiting=tuple(each for each in state.waiting if each != request)),
        "waiting_for_order_id" if needs_order else "ready_to_check_order" if request.order_id else "prepare_ticket",
        intent=request.intent,
        order_id=request.order_id,
        details=request.details,
        candidates=request.candidates,
        asked_in=request.asked_in,
        missing_fields=("order_id",) if needs_order else (),
        final_summary=None,
    )


def make_room(state: State, request: Request) -> State:
    """Before `request` starts: forget what it takes the place of, and keep the rest for later."""
    waiting = tuple(each for each in state.requests if _worth_keeping(each) and not _replaces(request, each))
    return replace(state, waiting=waiting, phase="closing" if state.in_hand else state.phase, proposal=None)


def drop(state: State) -> State:
    return move(state, "dropped", intent=None, details={}, candidates=(), claim={})


def answered(state: State, intent: str, **changes: Any) -> State:
    """A question was answered. A task in hand stays as it is, unless it was that question."""
    if state.in_hand and state.intent != intent:
        return state
    return move(state, "answered", intent=intent, details={}, candidates=(), **changes)


def failed(state: State) -> State:
    """A tool or the planner failed. The task stays at its step."""
    state = replace(state, attempts=state.attempts + 1)
    return replace(state, stop_reason="too_many_failures") if state.attempts >= TOO_MANY else state


def _worth_keeping(request: Request) -> bool:
    return request.queued or (request.intent in declared() and declared()[request.intent].proposes)


def _replaces(new: Request, old: Request) -> bool:
    rivals = old.intent == new.intent or old.intent in declared()[new.intent].replaces
    return rivals and old.order_id in (None, new.order_id)


def _status(state: State) -> Status:
    if state.current_step in ("ticket_created", "changed"):
        return "finished"
    task = declared().get(state.intent or "")
    return "after_sale" if task and task.proposes else "consulting"
