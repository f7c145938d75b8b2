"""A fault told with no request: it is kept for the ticket, and the customer chooses the remedy."""

from dataclasses import replace

from chat.commands import Amend, Report, Start, Target
from chat.engine import agenda, cases, choosing, progress
from chat.engine.step import Step
from chat.tasks import declared
from chat.view import View
from chat.wording.speech import Items, say, task_button
from shop.items import Lines, everything
from shop.models import Order

# For each kind of fault, the likeliest first.
REMEDIES = {
    "defect": ("refund", "exchange", "repair"),
    "fit": ("exchange", "refund"),
    "dislike": ("refund", "exchange"),
}


def report(step: Step, view: View, command: Report) -> Step:
    order, lines = _what(step, view, command.target)
    if command.again:
        step, order, lines, command = _as_before(step, view, order, lines, command)
    state, named = step.state, command.target.orders
    if step.task and "reason" in step.task.fields and (state.order_id is None or not named or state.order_id in named):
        told = {"reason": command.words, "fault_kind": command.kind}
        return agenda.amend(step, view, Amend(Target() if state.items else command.target, told, command.words))
    number, names = order.number if order else None, cases.names(order, lines)
    earlier = cases.fault_in([each for each in state.cases if each.outcome == "unfinished"], number, names)
    fault = f"{earlier.fault}; {command.words}" if earlier and command.words not in earlier.fault else command.words
    kind = earlier.fault_kind if earlier else command.kind
    step = cases.note(step, view, None, number, names, fault=fault, fault_kind=kind)
    step = step.say("fault_added" if earlier else "sorry_to_hear") if not step.says or earlier else step
    if step.task:
        return step.paragraph()
    step = progress.finish(step, "answered", intent=None, order_id=number, items=lines, topic=fault)
    if not command.wants_remedy:
        return step.say("no_remedy").but(result="answered")
    if not fault:
        return step.say("ask_reason").ask("choice", *map(task_button, REMEDIES[kind]), options=REMEDIES[kind])
    if order and _too_late_to_return(view, order) and command.kind == "defect":
        return agenda.start(step, view, Start("repair", Target({order.number: lines}), {}, command.words))
    return _offer_remedies(step, REMEDIES[command.kind], Items(order, lines) if order and lines else None)


def _what(step: Step, view: View, target: Target) -> tuple[Order | None, Lines]:
    orders = list(filter(None, map(view.order, target.orders or [step.state.order_id])))
    returnable = [each for each in orders if choosing.suits(view, declared()["refund"], each) and each.delivered_at]
    if len(orders := returnable or orders) != 1:
        return None, ()
    return orders[0], target.orders.get(orders[0].number, step.state.items)


def _as_before(
    step: Step, view: View, order: Order | None, lines: Lines, command: Report
) -> tuple[Step, Order | None, Lines, Report]:
    """The fault of an earlier visit and, if they named nothing, its item."""
    case = cases.earlier_fault(
        view, order.number if order else None, cases.names(order, lines), of_any=not command.words
    )
    if case is None:
        return step, order, lines, command
    if order is None and (order := view.order(case.order_id)):
        lines = tuple(line for line in everything(order) if order.items[line.index]["name"] in case.items)
    step = step.say("sorry_to_hear").say("same_as_before", quote=case.fault).quoting(case.fault_message)
    return step, order, lines, replace(command, words="; ".join(filter(None, [case.fault, command.words])))


def _offer_remedies(step: Step, remedies: tuple[str, ...], what: Items | None) -> Step:
    if step.may_ask("choice"):
        about = say("about_items", what=what) if what else say("about_nothing")
        step = step.say("choose_remedy", about=about, first=say("offer", remedies[0]), second=say("offer", remedies[1]))
    return step.ask("choice", *map(task_button, remedies), options=remedies).set(stop_reason="need_info")


def _too_late_to_return(view: View, order: Order) -> bool:
    return order.status == Order.Status.DELIVERED and not choosing.suits(view, declared()["refund"], order)
