"""The only place where the assistant changes an order or opens a request: after consent, and only as proposed."""

from collections.abc import Sequence
from typing import cast

from chat.commands import Confirm
from chat.engine import cases, choosing, fields, progress, proposals
from chat.engine.step import Step
from chat.tasks import Task, declared
from chat.view import View
from chat.wording.speech import button, say
from memory import confirmed
from sessions_app import photos
from sessions_app.state import Proposal
from shop import changes, rules, tickets
from shop.backends import ShopRefused, ShopUnavailable
from shop.models import Order, Ticket

NEVER_SENT = (Order.Status.PENDING, Order.Status.CANCELLED)
WORTH_A_PHOTO = (Ticket.Kind.REFUND, Ticket.Kind.EXCHANGE, Ticket.Kind.REPAIR)


def confirm(step: Step, view: View, command: Confirm) -> Step:
    """The proposal's id is the idempotency key, so a turn that runs twice changes things once."""
    proposal = step.state.proposal
    if proposal is None or proposal.id != command.proposal or proposal.intent not in declared():
        return step.say("remark_stale_button")
    task, order = declared()[proposal.intent], view.order(proposal.order_id)
    if proposal.order_id and order is None:
        return progress.drop(step.say("no_such_order", number=proposal.order_id))
    if any((fact := view.fact(key)) is None or fact.value != value for key, value in proposal.remembered.items()):
        return step.say("memory_moved_on").set(proposal=None, times_asked={})
    step = step.but(acted=True)
    if task.change == "withdraw":
        return _withdraw(step, view, proposal)
    if "ticket" in proposal.details and "ticket" not in task.fields:
        return _revise(step, view, task, proposal, order)
    if task.change is None or order is None:
        return _open_request(step, view, task, proposal, order)
    try:
        return _change(step, view, task, proposal, order)
    except ShopRefused:
        return choosing.offer_person(progress.finish(step.say("shop_refused"), "refused"))
    except ShopUnavailable:
        step = step.say("write_unconfirmed").set(attempts=step.state.attempts + 1)
        return proposals.await_consent(step, proposal)


def _change(step: Step, view: View, task: Task, proposal: Proposal, order: Order) -> Step:
    outcome = changes.carry_out(
        key=proposal.id,
        customer=view.customer,
        change=cast(rules.Change, task.change),
        order=order,
        expected=cast(rules.Verdict, proposal.outcome),
        lines=proposal.items if task.by_item else (),
        amount=proposal.amount,
        details=_for_the_ticket(step, proposal, order),
        summary=step.state.words,
        priority=proposals.priority(step),
        session_id=view.session.pk,
    )
    step = step.but(fresh=step.fresh | {order.number: outcome.order})
    if not outcome.done:
        signed_in = proposal.reason == "guest" and not view.customer.is_guest
        step = step.say("now_signed_in" if signed_in else "order_moved_on").set(times_asked={})
        return progress.move(step, "ready_to_check_order")
    _teach(view, proposal)
    step = _report(step, view, task, proposal, outcome.order, outcome.ticket, outcome.withdrawn)
    return (step.show(outcome.order) if proposal.outcome == "at_once" else step).paragraph()


def _revise(step: Step, view: View, task: Task, proposal: Proposal, order: Order | None) -> Step:
    details = dict(proposal.details)
    ticket = view.customer.tickets.get(pk=details.pop("ticket"))
    if not tickets.revise(ticket, details, step.state.words):
        return choosing.offer_person(progress.finish(step.say("ticket_status", ticket=ticket), "refused"))
    _teach(view, proposal)
    names = cases.names(order, proposal.items)
    step = cases.note(step, view, task.name, proposal.order_id, names, outcome="done", ticket=ticket.pk)
    step = step.say("revised", ticket=ticket).but(result="done").paragraph()
    return progress.finish(step, "ticket_created", approval_required=True, final_summary=f"revised #{ticket.pk}")


def _teach(view: View, proposal: Proposal) -> None:
    for name, value in proposal.details.items():
        if (key := fields.MEMORY_KEYS.get(name)) and key not in proposal.remembered:
            confirmed.teach(view.customer, view.message.pk, key, value)


def _for_the_ticket(step: Step, proposal: Proposal, order: Order) -> dict[str, str]:
    """A reason that is a defect is filed as the fault, which staff and the count of earlier faults look for."""
    defect = proposal.intent == "repair" or _is_defective(step, proposal, order)
    return {"fault" if name == "reason" and defect else name: value for name, value in proposal.details.items()}


def _is_defective(step: Step, proposal: Proposal, order: Order | None) -> bool:
    case = cases.fault_in(step.state.cases, proposal.order_id, cases.names(order, proposal.items))
    return bool(case and case.fault_kind == "defect" and order and order.status not in NEVER_SENT)


def _open_request(step: Step, view: View, task: Task, proposal: Proposal, order: Order | None) -> Step:
    built_in = task.name == task.ticket
    ticket = tickets.open_request(
        key=proposal.id,
        customer=view.customer,
        kind=task.ticket,
        order=order,
        lines=proposal.items,
        details=proposal.details if built_in else {"task": task.name} | proposal.details,
        summary=step.state.words,
        priority=proposals.priority(step),
        session_id=view.session.pk,
    )
    return _report(step, view, task, proposal, order, ticket).paragraph()


def _withdraw(step: Step, view: View, proposal: Proposal) -> Step:
    ticket = next(each for each in view.tickets if str(each.pk) == proposal.details["ticket"])
    part = proposal.items if "part" in proposal.details else ()
    tickets.withdraw(ticket, part)
    ticket.refresh_from_db()
    if ticket.status != Ticket.Status.WITHDRAWN:
        step = step.say("too_late_to_withdraw").say("ticket_status", ticket=ticket)
        return choosing.offer_person(progress.finish(step, "refused"))
    step = step.say("done_at_once", proposal.intent, ticket=ticket).but(result="done")
    step = step.say("ticket_status", ticket=ticket.replaced_by) if part and ticket.replaced_by else step
    step = step.paragraph()
    return progress.finish(step, "changed", final_summary=f"withdrew #{ticket.pk}")


def _report(
    step: Step,
    view: View,
    task: Task,
    proposal: Proposal,
    order: Order | None,
    ticket: Ticket | None,
    replaced: Sequence[Ticket] = (),
) -> Step:
    step = step if step.state.upset else step.say("done")
    values = proposal.details | proposals.about(proposal, order) | {"ticket": ticket.pk if ticket else None}
    step = step.say(f"done_{proposal.outcome}", task.name, **values).but(result="done")
    step = step.add(*(say("replaced", ticket=each) for each in replaced))
    names = cases.names(order, proposal.items)
    step = cases.note(step, view, task.name, proposal.order_id, names, outcome="done", ticket=values["ticket"])
    has_photos = ticket is not None and photos.attach(view.session, ticket)
    if ticket and ticket.kind in WORTH_A_PHOTO and _is_defective(step, proposal, order) and not has_photos:
        step = step.say("photo_helps").offer(button("upload", "upload"))
    is_ticket = proposal.outcome == "ticket"
    summary = f"{task.name} #{ticket.pk}" if ticket else task.name
    stage = "ticket_created" if is_ticket else "changed"
    return progress.finish(step, stage, approval_required=is_ticket, final_summary=summary, attempts=0, balked=False)
