"""The only place where the assistant changes anything: after consent, and only what was proposed."""

from itertools import dropwhile
from typing import cast

from chat.dialogue import cues, progress
from chat.dialogue.desk import Desk
from chat.tasks import Task, declared
from chat.tools import proposals
from chat.understanding import acts
from chat.understanding.cues import plain
from chat.wording import orders as words
from sessions_app.state import Proposal
from shop import changes, tickets
from shop.backends import ShopRefused, ShopUnavailable
from shop.models import Order, Ticket
from shop.rules import Verdict


def only_acknowledged(desk: Desk, proposal: Proposal) -> bool:
    """Once the customer has balked at a proposal, "ok thanks" may be about our reply, and is no consent."""
    rest = cues.without("acknowledging", desk.text)
    if acts.consents(plain(rest), proposal.intent) or not acts.consents(plain(desk.text), None):
        return False
    since_shown = dropwhile(
        lambda said: all(button["action"] != f"confirm:{proposal.id}" for button in said.extras.get("buttons", ())),
        desk.turn.history,
    )
    return any(said.role == "customer" and _balks(said.text) for said in since_shown)


def _balks(text: str) -> bool:
    return cues.has("balking", text) or acts.act_of(plain(text), task=None, confirming=False) == "hesitate"


def carry_out(desk: Desk, proposal: Proposal) -> None:
    """The proposal's id is the idempotency key, so a turn that runs twice changes things once."""
    task, order = declared()[proposal.intent], desk.orders.get(proposal.order_id or "")
    if proposal.order_id and order is None:
        desk.tell("no_such_order", number=proposal.order_id)
        desk.state = progress.drop(desk.state)
        return
    desk.turn.acted = True
    desk.turn.causes.append(f"confirmed {task.name}")
    try:
        _write(desk, task, proposal, order)
    except ShopRefused:
        desk.tell("shop_refused")
        desk.state = progress.move(desk.state, "refused")
        desk.sentences.append(desk.offer_person())
    except ShopUnavailable:
        desk.state = progress.failed(desk.state)
        desk.tell("write_unconfirmed")
        proposals.await_consent(desk, proposal)
        if desk.state.attempts >= progress.TOO_MANY:
            desk.buttons.append(desk.task_button("human"))


def _write(desk: Desk, task: Task, proposal: Proposal, order: Order | None) -> None:
    customer, session_id, priority = desk.turn.customer, desk.turn.session.pk, proposals.priority(desk)
    if task.change is None or order is None:
        details = proposal.details if task.name == "complaint" else {"task": task.name} | proposal.details
        ticket = tickets.open_complaint(
            key=proposal.id, customer=customer, order=order, details=details, priority=priority, session_id=session_id
        )
        _report(desk, task, proposal, order, ticket)
        return
    outcome = changes.carry_out(
        key=proposal.id,
        customer=customer,
        change=task.change,
        order=order,
        expected=cast(Verdict, proposal.outcome),
        details=proposal.details,
        priority=priority,
        session_id=session_id,
    )
    desk.orders[order.number] = outcome.order
    if outcome.done:
        _report(desk, task, proposal, outcome.order, outcome.ticket)
    else:
        desk.tell("order_moved_on")
        desk.state = progress.move(desk.state, "ready_to_check_order")


def _report(desk: Desk, task: Task, proposal: Proposal, order: Order | None, ticket: Ticket | None) -> None:
    about = words.values(desk.voice, order) if order else {}
    summary = desk.voice.say(f"done_{proposal.outcome}", task, **proposal.details | about, ticket=ticket and ticket.pk)
    if not desk.state.upset:
        desk.tell_kindly("done")
    desk.sentences.append(summary)
    desk.new_paragraph()
    if order and proposal.outcome == "at_once":
        desk.cards[order.number] = words.card(order)
    needs_approval = proposal.outcome == "ticket"
    step = "ticket_created" if needs_approval else "changed"
    desk.state = progress.move(desk.state, step, approval_required=needs_approval, final_summary=summary, attempts=0)
