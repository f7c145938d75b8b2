"""The steps of a task, and every way in which a task starts, moves, waits or ends."""

from dataclasses import replace
from typing import Any, NamedTuple

from chat.engine.step import Step
from chat.tasks import declared
from sessions_app.state import Phase, Request, Risk, State, Status


class Stage(NamedTuple):
    phase: Phase
    next_action: str | None
    stop_reason: str | None


STAGES = {
    "waiting_for_order_id": Stage("collecting", "ask_for_order", "need_info"),
    "waiting_for_details": Stage("collecting", "ask_for_details", "need_info"),
    "ready_to_check_order": Stage("acting", "get_order", "need_info"),
    "ready_to_check_policy": Stage("acting", "check_policy", "need_info"),
    "prepare_ticket": Stage("acting", "propose", "need_info"),
    "waiting_for_confirmation": Stage("confirming", "carry_out", "need_confirmation"),
    "ticket_created": Stage("closing", "wait_for_staff", "need_approval"),
    "changed": Stage("closing", None, "completed"),
    "answered": Stage("closing", None, "completed"),
    "refused": Stage("closing", None, "completed"),
    "dropped": Stage("closing", None, "completed"),
    "handed_off": Stage("closing", "wait_for_staff", "handoff"),
}
RISKS: tuple[Risk, ...] = ("low", "medium", "high")
TOO_MANY = 2


def move(step: Step, stage: str, **changes: Any) -> Step:
    """Any move voids the proposal, unless it brings one."""
    state = step.state
    cleared = {"proposal": None, "ticket_draft": None, "missing_fields": (), "approval_required": False}
    passed = state.steps if state.steps[-1:] == (stage,) else (*state.steps, stage)
    state = replace(state, current_step=stage, steps=passed, **STAGES[stage]._asdict(), **cleared | changes)
    return step.but(state=with_risk(replace(state, status=_status(state))))


def with_risk(state: State) -> State:
    task = declared().get(state.intent or "")
    return replace(state, risk_level=RISKS[state.upset + bool(task and task.money)])


def take(step: Step, request: Request) -> Step:
    """Takes a request in hand. Whatever was there must have been finished, dropped or set aside."""
    needs_order = request.order_id is None and declared()[request.intent].order == "required"
    return move(
        step.set(waiting=tuple(each for each in step.state.waiting if each != request)),
        "waiting_for_order_id" if needs_order else "ready_to_check_order" if request.order_id else "prepare_ticket",
        intent=request.intent,
        order_id=request.order_id,
        details=request.details,
        candidates=request.candidates,
        asked_in=request.asked_in,
        items=request.items,
        candidate_items=request.candidate_items,
        words=request.words,
        missing_fields=("order_id",) if needs_order else (),
        final_summary=None,
    )


def set_aside(step: Step) -> Step:
    """A change in hand waits for later. A look-up is not worth coming back to."""
    request, task = step.state.in_hand, step.task
    if request is None:
        return step
    kept = (request,) if task and task.proposes else ()
    return move(step, "dropped", waiting=(*kept, *step.state.waiting), **_ENDED)


def drop(step: Step) -> Step:
    return move(step, "dropped", intent=None, claim={}, **_ENDED)


def finish(step: Step, stage: str, **changes: Any) -> Step:
    """The order and items stay in the state, as what is being talked about."""
    return move(step, stage, **_ENDED | changes)


def answered(step: Step, intent: str, *, counts: bool = True, **changes: Any) -> Step:
    """A question was answered. A task in hand stays as it is, unless it was that question."""
    step = step.but(result="answered") if counts and step.result == "chatted" else step
    if step.state.in_hand and step.state.intent != intent:
        return step
    return finish(step, "answered", intent=intent, **changes)


_ENDED: dict[str, Any] = {"details": {}, "candidates": (), "candidate_items": {}, "words": ""}


def _status(state: State) -> Status:
    if state.current_step in ("ticket_created", "changed"):
        return "finished"
    task = declared().get(state.intent or "")
    return "after_sale" if task and task.proposes else "consulting"
