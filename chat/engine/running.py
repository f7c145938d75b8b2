"""Runs a message's commands, then takes the task in hand as far as it can go without the customer."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from chat import commands as c
from chat.engine import (
    actions,
    agenda,
    cases,
    choosing,
    earlier_visits,
    faults,
    filed_tickets,
    guest_proof,
    misunderstandings,
    product_answers,
    progress,
    proposals,
    remembering,
    shop_answers,
)
from chat.engine.step import Step
from chat.tasks import Task, declared
from chat.view import View
from chat.wording.speech import button, task_button
from shop import orders
from shop.backends import ShopUnavailable, is_live
from shop.models import Order

READ_ATTEMPTS = 3
READ_BUDGET_SECONDS = 4

# In the order in which they run, whatever their order in the message.
HANDLERS: dict[type, Callable[[Step, View, Any], Step]] = {
    c.Upset: misunderstandings.upset,
    c.Remark: misunderstandings.remark,
    c.Prove: guest_proof.note,
    c.Confirm: actions.confirm,
    c.Affirm: misunderstandings.affirm,
    c.Deny: misunderstandings.deny,
    c.Settle: remembering.settle,
    c.Unlearn: remembering.unlearn,
    c.Forget: remembering.forget,
    c.StopRemembering: remembering.stop,
    c.Remember: remembering.remember,
    c.Recall: remembering.recall,
    c.AskVisit: earlier_visits.last_time,
    c.AskPromise: earlier_visits.promised,
    c.Answer: shop_answers.answer,
    c.AskPolicy: shop_answers.policy,
    c.AskProduct: product_answers.describe,
    c.Recommend: product_answers.recommend,
    c.Drop: agenda.drop,
    c.Resume: agenda.resume,
    c.Amend: agenda.amend,
    c.Report: faults.report,
    c.Start: agenda.start,
    c.Clarify: misunderstandings.clarify,
    c.NotUnderstood: misunderstandings.admit,
    c.Handoff: misunderstandings.hand_off,
}


def run(view: View, commands: Sequence[c.Command]) -> Step:
    status = "consulting" if view.state.status == "initial" else view.state.status
    step = Step(replace(view.state, status=status, question=None, options=(), steps=(), misunderstandings=0))
    if view.state.status == "initial" and not view.history:
        step = earlier_visits.open_visit(
            step, view, greeted=c.Remark("greeting") in commands, chases=c.AskPromise() in commands
        )
    for command in sorted(commands, key=lambda each: list(HANDLERS).index(type(each))):
        step = HANDLERS[type(command)](step, view, command)
        view = replace(view) if step.remembered else view  # A copy reads the facts afresh.
    step = remembering.put_offer(_carry_on(step, view))
    if not step.says:
        step = step.say("held" if step.unsaved else "acknowledged")
    waits = step.state.in_hand and step.result in ("chatted", "answered")
    return step.but(result="asked") if waits or step.state.question == "choice" else step


def overhear(view: View, commands: Sequence[c.Command]) -> Step:
    """While staff have the chat, nothing is done or said, but the briefing follows what the customer says."""
    step = Step(view.state)
    money = False
    for command in commands:
        if isinstance(command, c.Upset):
            step = misunderstandings.upset(step, view, command)
        elif isinstance(command, c.Start | c.Report):
            number, lines = next(iter(command.target.orders.items()), (None, ()))
            intent = command.task if isinstance(command, c.Start) else None
            fault = command.fields.get("reason", "") if isinstance(command, c.Start) else command.words
            step = cases.note(step, view, intent, number, cases.names(view.order(number), lines), fault=fault)
            money = money or bool(intent and declared()[intent].money)
    risks = [view.state.risk_level, step.state.risk_level, progress.RISKS[step.state.upset + money]]
    return step.set(risk_level=max(risks, key=progress.RISKS.index))


def _carry_on(step: Step, view: View) -> Step:
    """Stops at the first question, since a reply asks only one."""
    while step.state.question is None and not (step.handoff or step.leaving):
        if step.task is None:
            if not (queued := [each for each in step.state.waiting if each.queued]):
                return earlier_visits.offer_to_resume(step, view)
            step = progress.take(step, queued[0])
        task = step.task
        assert task
        try:
            step = _advance(step, view, task)
        except ShopUnavailable:
            return _unavailable(step)
        if step.task == task:
            return step
        step = step.paragraph()
    return step


def _advance(step: Step, view: View, task: Task) -> Step:
    """Each turn starts again at the order, which may have changed."""
    if step.state.order_id is None and task.order == "required":
        proving = guest_proof.is_needed(step, view)
        step = guest_proof.prove(step, view) if proving else choosing.ask_order(step, view, task)
        if step.state.order_id is None:
            return step
    order = step.fresh.get(step.state.order_id or "") or view.order(step.state.order_id)
    if step.state.order_id and order is None:
        return progress.drop(step.say("no_such_order", number=step.state.order_id))
    if order:
        order = order if order.number in step.fresh else _as_it_is_now(order)
        step = step.but(fresh=step.fresh | {order.number: order}).used("get_order", "ok").set(attempts=0)
    if task.tool == "get_order":
        return shop_answers.order_status(step, view, task, order) if order else choosing.ask_order(step, view, task)
    if task.tool == "list_tickets":
        return filed_tickets.tell(step, view, task, order)
    if task.tool == "add_return_parcel":
        return filed_tickets.add_parcel(step, view, task, order)
    if task.change == "withdraw":
        return filed_tickets.propose_withdrawal(step, view, task, order)
    return proposals.prepare(step, view, task, order)


def _as_it_is_now(order: Order) -> Order:
    if not is_live():
        return order
    deadline = time.monotonic() + READ_BUDGET_SECONDS
    for _ in range(READ_ATTEMPTS - 1):
        try:
            return orders.fresh(order)
        except ShopUnavailable:
            if time.monotonic() > deadline:
                raise
    return orders.fresh(order)


def _unavailable(step: Step) -> Step:
    step = step.used("get_order", "error").set(attempts=step.state.attempts + 1).say("shop_unavailable")
    if step.state.attempts >= progress.TOO_MANY:
        return step.say("offer_person").ask("person", task_button("human")).set(stop_reason="too_many_failures")
    return step.say("offer_retry").ask("retry", button("retry", "yes:retry"))
