"""Checks a change against the shop's rules and shows it to the customer. `actions` carries it out."""

import hashlib
from dataclasses import replace
from decimal import Decimal
from typing import Any, cast

from chat.engine import cases, choosing, exchanges, fields, progress
from chat.engine.fields import Filled
from chat.engine.step import Step
from chat.tasks import Task, declared
from chat.view import View
from chat.wording.speech import BREAK, Button, Items, Money, Say, button, say, task_button
from memory import visits
from sessions_app.state import Proposal, Request
from shop import items, rules
from shop.items import Line
from shop.models import Order, Ticket

ALLOWED = ("at_once", "ticket")
REVISABLE = ("exchange", "invoice", "delivery")
MOST_OFFERS = 2
THIRD_TIME = 2  # earlier reports


def prepare(step: Step, view: View, task: Task, order: Order | None) -> Step:
    request = step.state.in_hand
    assert request
    lines = choosing.lines_for(task, request, order) if order and task.by_item else request.items
    decision = _decide(view, task, order, lines if task.by_item else ())
    if order and decision and (filed := _to_revise(task, request, decision)):
        return _revise(step, view, task, order, filed)
    if order and decision:
        step = progress.move(step, "ready_to_check_policy").used("check_policy", decision.outcome)
        if decision.outcome not in ALLOWED:
            return _refuse(step, view, task, Items(order, lines or items.everything(order)), decision)
        if task.by_item and not lines and order.items:
            return choosing.ask_items(step, task, order)
        lines = decision.lines if task.by_item else lines
    filled = fields.fill(step, view, task, order, lines)
    if order and task.change == "exchange":
        filled = exchanges.settle(filled, view, order, lines)
    step = _note_case(step, view, task, order, lines, filled)
    if missing := fields.first_missing(task, filled):
        return fields.ask(step, task, missing, filled, Items(order, lines) if order else None)
    step = progress.move(step, "prepare_ticket", items=lines)
    details = _terms(task, filled)
    proposal = make(step, view, details, decision.outcome if decision else "ticket", decision, filled)
    why = _reasons(step, view, task, order, lines, decision, filled)
    shown = _shown(task, filled, details)
    shown += [say("detail_order", order=order)] if order and not decision else []
    step = step.but(fact_ids=(*step.fact_ids, *(fact.id for fact in filled.remembered.values())))
    step = step.but(spared=step.spared or bool(filled.remembered or filled.quoted))
    step = step.quoting(filled.quoted) if filled.quoted else step
    step = step.show(order) if order and not _seen(view, task, order) else step
    return put(step, view, proposal, why, shown, say(f"ask_{proposal.outcome}", task.name, **about(proposal, order)))


def make(
    step: Step,
    view: View,
    details: dict[str, str],
    outcome: str,
    decision: rules.Decision | None = None,
    filled: Filled | None = None,
) -> Proposal:
    """Its id follows from all that it is, so a button stays good exactly as long as nothing changes."""
    state = step.state
    remembered = {fact.key: fact.value for fact in filled.remembered.values()} if filled else {}
    amount, reason = (decision.amount, decision.reason) if decision else (None, "")
    terms = (state.intent or "", state.order_id, details, outcome, state.items, amount)
    digest = hashlib.sha256(repr((str(view.session.pk), state.asked_in, terms)).encode()).hexdigest()
    return Proposal(digest[:20], *terms, reason, remembered)


def put(step: Step, view: View, proposal: Proposal, why: list[Say], shown: list[Say], question: Say) -> Step:
    """The reasons are given only the first time, and the question at most twice."""
    repeated = view.state.proposal is not None and view.state.proposal.id == proposal.id
    if not repeated:
        step = step.set(times_asked={k: v for k, v in step.state.times_asked.items() if k != "confirmation"})
    name = say("name", proposal.intent)
    if not step.may_ask("confirmation"):
        step = step.paragraph().say("still_waiting", task=name)
    else:
        lead = [BREAK, say("reminder", task=name)] if step.says else []
        lead = lead if repeated and step.state.times_asked.get("confirmation") else why
        step = step.add(*lead, *(each for line in shown for each in (BREAK, line, BREAK)), question)
    is_ticket = proposal.outcome == "ticket"
    draft = {"kind": proposal.intent, "order_id": proposal.order_id, "priority": priority(step)} if is_ticket else None
    step = progress.move(
        step, "waiting_for_confirmation", proposal=proposal, approval_required=is_ticket, ticket_draft=draft
    )
    return await_consent(step.used("propose", "ok"), proposal)


def await_consent(step: Step, proposal: Proposal) -> Step:
    confirm = Button(say("button_confirm"), f"confirm:{proposal.id}", "confirm")
    decline = Button(say("button_decline"), f"decline:{proposal.id}", "cancel")
    return step.but(buttons=(confirm, decline, *step.buttons)).ask("confirmation")


def priority(step: Step) -> str:
    return Ticket.Priority.HIGH.value if step.state.upset else Ticket.Priority.NORMAL.value


def about(proposal: Proposal, order: Order | None) -> dict[str, Any]:
    """The fields that a task's question and its report may use."""
    if order is None:
        return {}
    money = {"total": Money(proposal.amount, order.currency)} if proposal.amount is not None else {}
    return {"order": order, "what": Items(order, proposal.items or items.everything(order)), **money}


def _to_revise(task: Task, request: Request, decision: rules.Decision) -> Ticket | None:
    """The open ticket for these items, if the customer now wants something else of it."""
    filed = decision.ticket if decision.reason == "open_ticket" and task.change in REVISABLE else None
    wanted = {
        k: v for k, v in fields.given(request.details).items() if k in (*task.fields, "size_step") and k != "reason"
    }
    differs = filed and any(value not in (filed.details.get(name), "0") for name, value in wanted.items())
    return filed if differs else None


def _revise(step: Step, view: View, task: Task, order: Order, filed: Ticket) -> Step:
    lines = items.of_ticket(filed)
    said = fields.given(step.state.details)
    filled = Filled(step.state.details | filed.details | said if task.change == "invoice" else step.state.details)
    if task.change == "exchange":
        filled = exchanges.settle(filled, view, order, lines)
    if missing := fields.first_missing(task, filled):
        return fields.ask(step, task, missing, filled, Items(order, lines))
    step = _note_case(progress.move(step, "prepare_ticket", items=lines), view, task, order, lines, filled)
    details = {k: v for k, v in _terms(task, filled).items() if k != "reason"}
    proposal = make(step, view, details | {"ticket": str(filed.pk)}, "ticket")
    return put(step, view, proposal, list(filled.says), _shown(task, filled, details), say("ask_revise", ticket=filed))


def _terms(task: Task, filled: Filled) -> dict[str, str]:
    return {k: v for k, v in fields.given(filled.details).items() if k in (*task.fields, "price_difference")}


def _shown(task: Task, filled: Filled, details: dict[str, str]) -> list[Say]:
    values = details | ({"replacement": say("the_same_again")} if "like_for_like" in filled.details else {})
    return [say(f"detail_{name}", task.name, value=value) for name, value in values.items() if name in task.fields]


def _decide(view: View, task: Task, order: Order | None, lines: tuple[Line, ...]) -> rules.Decision | None:
    if task.change is None or order is None:
        return None
    change = cast(rules.Change, task.change)
    return rules.decide(change, order, guest=view.customer.is_guest, lines=lines, rules=view.rules)


def _note_case(
    step: Step, view: View, task: Task, order: Order | None, lines: tuple[Line, ...], filled: Filled
) -> Step:
    details = fields.given(filled.details)
    told = details.get("reason") if details.get("fault_kind") or task.change in ("repair", "reshipment") else None
    teaches = exchanges.lesson(filled, view, order, lines) if order and task.change == "exchange" else {}
    number, names = order.number if order else None, cases.names(order, lines)
    fault = told or details.get("complaint")
    step = cases.note(step, view, task.name, number, names, fault=fault, fault_kind=details.get("fault_kind"))
    step = step.set(
        cases=tuple(
            replace(c, teaches=teaches) if (c.intent, c.outcome) == (task.name, "unfinished") else c
            for c in step.state.cases
        )
    )
    if told and names and visits.times_reported(view.customer, view.session, names) >= THIRD_TIME:
        step = step if step.state.upset or view.state.proposal else step.say("third_time")
        return step.but(state=progress.with_risk(replace(step.state, upset=True)))
    return step


def _seen(view: View, task: Task, order: Order) -> bool:
    earlier = view.state.proposal
    return earlier is not None and (earlier.intent, earlier.order_id) == (task.name, order.number)


def _reasons(
    step: Step,
    view: View,
    task: Task,
    order: Order | None,
    lines: tuple[Line, ...],
    decision: rules.Decision | None,
    filled: Filled,
) -> list[Say]:
    earlier = view.state.proposal
    if order is None or decision is None:
        return list(filled.says)
    if earlier and _seen(view, task, order) and (earlier.outcome, earlier.items) == (decision.outcome, lines):
        return list(filled.says)
    said = [say("whereabouts", order=order)] if task.change == "delivery" else []
    said += _explain(task, Items(order, lines or items.everything(order)), decision)
    said += [
        say("ticket_status", ticket=each) for each in decision.earlier[:1] if each.status == Ticket.Status.REJECTED
    ]
    said += [say("will_replace", ticket=each) for each in decision.replaces]
    said += [say("in_addition", ticket=each) for each in decision.beside]
    said += filled.says
    said += [say("hint", task.name)] if fields.given(filled.details).keys().isdisjoint(task.fields) else []
    return [*said, say("priority")] if step.state.upset and decision.outcome == "ticket" else said


def _explain(task: Task, what: Items, decision: rules.Decision) -> list[Say]:
    key = f"{'because' if decision.outcome in ALLOWED else decision.outcome}_{decision.reason}"
    adjusted = [each for each in decision.earlier if (each.kind, each.status) == ("price_adjustment", "approved")]
    key = f"{key}_again" if decision.prices and adjusted else key
    prices: tuple[Decimal, ...] = decision.prices or ()
    money = {name: Money(price, what.order.currency) for name, price in zip(("paid", "present"), prices, strict=False)}
    said = [say(key, task.name, order=what.order, what=what, days=decision.window_days, **money)]
    return [*said, say("ticket_status", ticket=decision.ticket)] if decision.ticket else said


def _refuse(step: Step, view: View, task: Task, what: Items, decision: rules.Decision) -> Step:
    request, order = step.state.in_hand, what.order
    assert request
    step = step.add(*_explain(task, what, decision))
    fault = cases.fault_in(step.state.cases, order.number, cases.names(order, what.lines))
    defective = (request.details.get("fault_kind") or (fault and fault.fault_kind)) == "defect"
    other = declared().get(task.instead.get(decision.reason, ""))
    just_declined = other and view.state.proposal and view.state.proposal.intent == other.name
    if other and not just_declined and (other.change != "repair" or (defective and _allows(view, other, what))):
        return progress.take(step, replace(request, intent=other.name))
    pending = decision.ticket is not None and decision.reason == "open_ticket"
    names, reason = cases.names(order, request.items), fields.given(request.details).get("reason")
    step = cases.note(step, view, task.name, order.number, names, outcome="refused", fault=defective and reason)
    stage = "ticket_created" if pending else "refused"
    step = progress.finish(step, stage, approval_required=pending, final_summary=decision.reason, topic=request.words)
    step = step.but(result="answered")
    if decision.outcome != "refused" or decision.reason == "price_not_lower":
        return step.offer(task_button("human"))
    return _offer_other_order(step, view, task, request) or choosing.offer_person(step)


def _allows(view: View, task: Task, what: Items) -> bool:
    decision = _decide(view, task, what.order, what.lines)
    return decision is not None and decision.outcome in ALLOWED


def _offer_other_order(step: Step, view: View, task: Task, request: Request) -> Step | None:
    """The refused order was only our guess from the conversation, and exactly one other would do."""
    others = [number for number in choosing.suitable(view, task) if number != request.order_id]
    guessed = request.order_id == view.state.order_id and "named" not in request.details
    if len(others) != 1 or step.state.waiting or not guessed:
        return None
    instead = replace(request, order_id=others[0], items=(), offers=MOST_OFFERS)
    step = step.set(waiting=(instead,)).say("could_instead", order=view.orders[others[0]])
    return step.ask("resume", button("yes", "yes:resume"), task_button("human"))
