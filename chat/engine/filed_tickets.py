"""The customer's tickets: how they stand, a return parcel's number, and taking one back."""

from chat.commands import AskPromise
from chat.engine import choosing, earlier_visits, fields, progress, proposals
from chat.engine.step import Step
from chat.tasks import Task
from chat.view import View
from chat.wording.speech import BREAK, Button, Items, say, task_button
from shop import items, tickets
from shop.models import Order, Ticket

SHOWN = 3
DECIDED = (Ticket.Status.APPROVED, Ticket.Status.REJECTED)
SENT_BACK = (Ticket.Kind.REFUND, Ticket.Kind.EXCHANGE, Ticket.Kind.REPAIR, Ticket.Kind.RESHIPMENT)


def tell(step: Step, view: View, task: Task, order: Order | None) -> Step:
    found = sorted(_about(step, view, order), key=lambda ticket: ticket.status != Ticket.Status.OPEN)[:SHOWN]
    step = step.used("list_tickets", "ok" if found else "empty")
    for ticket in found:
        step = step.say("ticket_status", ticket=ticket).add(BREAK)
    about, decided = step.state.details.get("about"), bool(found) and found[0].status in DECIDED
    unexplained = about == "why" and decided and not found[0].decision_reason
    step = step.say("no_reason_given") if unexplained else step
    if about == "when" and decided and found[0].status == Ticket.Status.APPROVED and found[0].amount:
        step = step.say("no_repayment_date")
    if view.promises and not (found and order):
        step = earlier_visits.promised(step, view, AskPromise(chasing=not found))
    elif not found and any(each.asked_in != view.message.pk for each in step.state.waiting):
        step = step.say("not_submitted_yet")
        return progress.take(progress.answered(step, task.name), step.state.waiting[0])
    elif not found:
        step = _none(step, order)
    order = order or next((ticket.order for ticket in found), None)
    step = progress.answered(step, task.name, order_id=order.number if order else step.state.order_id)
    if step.task or not found:
        return step
    declined = found[0].status == Ticket.Status.REJECTED
    return choosing.offer_person(step) if declined or unexplained else step.offer(task_button("human"))


def add_parcel(step: Step, view: View, task: Task, order: Order | None) -> Step:
    """It only adds to the customer's own request, so it needs no confirmation."""
    returns = [each for each in _about(step, view, order) if each.kind in SENT_BACK and each.cause != "cancelled"]
    found = _open(returns) or [each for each in returns if each.status == Ticket.Status.APPROVED][:1]
    if not found:
        step = progress.finish(step.say("no_return_open"), "refused", topic=step.state.words).but(result="answered")
        return step.say("offer_request").ask("request", task_button("request"), task_button("refund"))
    if len({each.order_id for each in found}) > 1:
        return _ask_which(step, found)
    filled = fields.Filled(step.state.details)
    if missing := fields.first_missing(task, filled):
        return fields.ask(step, task, missing, filled, None)
    number = step.state.details["return_parcel"]
    added = [each for each in found if tickets.add_return_parcel(each, number)]
    if not added:
        step = progress.finish(step.say("ticket_status", ticket=found[0]), "refused", topic=step.state.words)
        return step.say("offer_request").ask("request", task_button("request"))
    for ticket in added:
        step = step.say("parcel_added", task.name, parcel=number, ticket=ticket)
    step = step.but(acted=True, result="done").used("add_return_parcel", "ok")
    return progress.finish(step, "changed", final_summary=f"{task.name} #{added[0].pk}")


def propose_withdrawal(step: Step, view: View, task: Task, order: Order | None) -> Step:
    theirs = _about(step, view, order)
    found = [each for each in _open(theirs) if tickets.can_withdraw(each)]
    if len(found) > 1:
        return _ask_which(step, found)
    if not found:
        step = progress.finish(step, "refused").but(result="answered")
        if not theirs:
            return step.say("nothing_to_withdraw")
        return choosing.offer_person(step.say("ticket_status", ticket=theirs[0]).say("too_late_to_withdraw"))
    [ticket], named = found, {line.index for line in step.state.items}
    filed = items.lines_of(items.on_tickets(order, [ticket])) if order and ticket.kind in Ticket.REMEDIES else ()
    part = tuple(line for line in filed if line.index in named)
    if order and part and part != filed:
        proposal = proposals.make(step.set(items=part), view, {"ticket": str(ticket.pk), "part": "yes"}, "at_once")
        question = say("ask_part", task.name, ticket=ticket, what=Items(order, part))
    else:
        proposal = proposals.make(step, view, {"ticket": str(ticket.pk)}, "at_once")
        question = say("ask_at_once", task.name, ticket=ticket)
    return proposals.put(step, view, proposal, [], [], question)


def _about(step: Step, view: View, order: Order | None) -> list[Ticket]:
    """Each thing that the customer said narrows them, unless it would leave none."""
    details, wanted = step.state.details, {line.index for line in step.state.items}
    found = [each for each in view.tickets if each.kind != Ticket.Kind.PROMISE]
    if "ticket" in details:
        return [each for each in found if str(each.pk) == details["ticket"]]
    found = [each for each in found if order is None or each.order_id == order.pk]
    found = [each for each in found if wanted & {item["index"] for item in each.items}] or found
    return [each for each in found if each.kind == details.get("kind")] or found


def _open(found: list[Ticket]) -> list[Ticket]:
    return [each for each in found if each.status == Ticket.Status.OPEN]


def _ask_which(step: Step, found: list[Ticket]) -> Step:
    step, found = progress.move(step, "waiting_for_details", missing_fields=("ticket",)), found[: choosing.LISTED]
    if not step.may_ask("ticket"):
        return choosing.way_out(step)
    step = step.say("which_ticket")
    for position, ticket in enumerate(found, 1):
        step = step.add(BREAK).say("ticket_line", position=position, ticket=ticket)
    choices = [Button(say("button_ticket", ticket=each), f"ticket:{each.pk}") for each in found]
    return step.ask("ticket", *choices, options=tuple(str(each.pk) for each in found))


def _none(step: Step, order: Order | None) -> Step:
    if order and order.status != Order.Status.DELIVERED:
        return step.say("no_tickets_for", order=order).say("whereabouts", order=order)
    step = step.offer(task_button("refund", order.number if order else None), task_button("human"))
    return step.say("no_tickets_for", order=order) if order else step.say("no_tickets")
