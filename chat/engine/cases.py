"""The matters that came up in this visit, kept in the state for its summary and for what is said later."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from chat.engine.step import Step
from chat.view import View
from sessions_app.state import Case
from shop.items import Line
from shop.models import Order

MOST_CASES = 8
LONGEST_FAULT = 300
LOOK_UPS = ("track_order", "track_refund")


def names(order: Order | None, lines: Sequence[Line]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(order.items[line.index]["name"] for line in lines)) if order else ()


def note(
    step: Step, view: View, intent: str | None, order_id: str | None, items: tuple[str, ...], **known: Any
) -> Step:
    """Updates the unfinished case about these things, or adds one."""
    cases = list(step.state.cases)
    same = (each for each in reversed(cases) if _continues(each, intent, order_id, items))
    old = next(same, None)
    base = old if old and _about(old, order_id, items) else Case(intent, message=view.message.pk)  # It may have moved.
    new = replace(base, **{k: v for k, v in known.items() if v})
    new = replace(new, intent=intent or new.intent, order_id=order_id or new.order_id, items=items or new.items)
    if new.fault != base.fault:
        new = replace(new, fault=new.fault[:LONGEST_FAULT], fault_message=new.fault_message or view.message.pk)
    cases = [new if each is old else each for each in cases] if old else [*cases, new]
    if old is base and old.intent is None and (rest := tuple(each for each in old.items if each not in new.items)):
        cases.insert(0, replace(old, items=rest))  # The fault was told of these too.
    return step.set(cases=tuple(cases[-MOST_CASES:]))


def fault_in(cases: Sequence[Case], order_id: str | None, items: Collection[str]) -> Case | None:
    """The latest fault told of these items."""
    return next((each for each in reversed(cases) if each.fault and _about(each, order_id, items)), None)


def earlier_fault(view: View, order_id: str | None, items: Collection[str], *, of_any: bool = False) -> Case | None:
    """The latest one told of these items on an earlier visit. With `of_any`, the last visit's only one will do."""
    own = fault_in([case for visit in reversed(view.visits) for case in visit.cases], order_id, items)
    latest = next(filter(None, ([case for case in visit.cases if case.fault] for visit in view.visits)), [])
    return own or (latest[0] if of_any and len({case.fault for case in latest}) == 1 else None)


def _continues(case: Case, intent: str | None, order_id: str | None, items: Collection[str]) -> bool:
    if case.outcome == "answered":
        return (case.intent, case.order_id) == (intent, order_id)
    if case.outcome != "unfinished":
        return False
    if case.intent and intent:
        return case.intent == intent
    return intent not in LOOK_UPS and _about(case, order_id, items)


def _about(case: Case, order_id: str | None, items: Collection[str]) -> bool:
    if case.items and items:
        return not set(case.items).isdisjoint(items)
    return None in (case.order_id, order_id) or case.order_id == order_id
