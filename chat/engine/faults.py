"""A fault told with no request: it is kept for the ticket, and the customer chooses the remedy."""

from chat.commands import Amend, Report, Start, Target
from chat.engine import agenda, cases, choosing, progress
from chat.engine.step import Step
from chat.tasks import declared
from chat.view import View
from chat.wording.speech import Items, say, task_button
from shop.models import Order

# For each kind of fault, the likeliest first.
REMEDIES = {
    "defect": ("refund", "exchange", "repair"),
    "fit": ("exchange", "refund"),
    "dislike": ("refund", "exchange"),
}


def report(step: Step, view: View, command: Report) -> Step:
    state, named = step.state, command.target.orders
    orders = list(filter(None, map(view.order, named or [state.order_id])))
    orders = [
        each for each in orders if choosing.suits(view, declared()["refund"], each) and each.delivered_at
    ] or orders
    order = orders[0] if len(orders) == 1 else None
    lines = named.get(order.number, state.items) if order else ()
    told = {"reason": command.words, "fault_kind": command.kind}
    if step.task and "reason" in step.task.fields and (state.order_id is None or not named or state.order_id in named):
        return agenda.amend(step, view, Amend(Target() if state.items else command.target, told, command.words))
    number, names = order.number if order else None, cases.names(order, lines)
    earlier = cases.fault_in([each for each in state.cases if each.outcome == "unfinished"], number, names)
    fault = f"{earlier.fault}; {command.words}" if earlier and command.words not in earlier.fault else command.words
    step = cases.note(
        step, view, None, number, names, fault=fault, fault_kind=earlier.fault_kind if earlier else command.kind
    )
    step = step.say("fault_added" if earlier else "sorry_to_hear") if not step.says or earlier else step
    if step.task:
        return step.paragraph()
    step = progress.finish(step, "answered", intent=None, order_id=number, items=lines, topic=fault)
    if not command.wants_remedy:
        return step.say("no_remedy").but(result="answered")
    if order and _too_late_to_return(view, order) and command.kind == "defect":
        return agenda.start(step, view, Start("repair", command.target, {}, command.words))
    remedies = REMEDIES[command.kind]
    if step.may_ask("choice"):
        what = say("about_items", what=Items(order, lines)) if order and lines else say("about_nothing")
        step = step.say("choose_remedy", about=what, first=say("offer", remedies[0]), second=say("offer", remedies[1]))
    step = step.ask("choice", *(task_button(each) for each in remedies), options=remedies)
    return step.set(stop_reason="need_info")


def _too_late_to_return(view: View, order: Order) -> bool:
    return order.status == Order.Status.DELIVERED and not choosing.suits(view, declared()["refund"], order)
