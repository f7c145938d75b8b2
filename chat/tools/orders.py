"""Tools that read orders and tickets."""

import time
from typing import Any

from chat.dialogue import choosing, cues, progress
from chat.dialogue.desk import Desk
from chat.planning import ToolResult
from chat.wording import orders as words
from customers.vault import references
from shop import guests, orders, tickets
from shop.backends import ShopUnavailable
from shop.models import Order, Ticket
from shop.records import order_number

READ_ATTEMPTS = 3
READ_BUDGET_SECONDS = 4
TICKETS_SHOWN = 3


def find_orders(desk: Desk, words: str = "") -> ToolResult:
    """List the customer's orders; words (item, date) narrow them."""
    found = (choosing.find(desk, words).matches if words else ()) or list(desk.orders.values())
    if not found:
        guest = desk.turn.customer.is_guest
        return ToolResult("empty", desk.voice.say("ask_guest_both" if guest else "no_orders"))
    data = {"count": len(found), "orders": [_data(order) for order in found[: choosing.LISTED]]}
    return ToolResult("ok", choosing.show(desk, found), data)


def get_order(desk: Desk, order_id: str) -> ToolResult:
    """Current status and tracking of one order."""
    order = current(desk, order_id)
    if order is None:
        return not_found(desk, order_id)
    state, task, earlier = desk.state, desk.task, desk.before.in_hand
    if not (task and task.proposes and earlier and earlier.order_id == order.number):
        desk.cards[order.number] = words.card(order)  # Once a task, not with every question about it.
    if task and task.proposes:
        if (state.order_id, state.current_step) == (order.number, "ready_to_check_order"):
            desk.state = progress.move(state, "ready_to_check_policy" if task.change else "prepare_ticket")
        return ToolResult("ok", desk.voice.join(words.whereabouts(desk.voice, order)), _data(order))
    desk.state = progress.answered(state, task.name if task else "track_order", order_id=order.number)
    return ToolResult(
        "ok", desk.voice.join([*words.whereabouts(desk.voice, order), *_also_asked(desk, order)]), _data(order)
    )


def unlock_order(desk: Desk, order_id: str, contact: str) -> ToolResult:
    """Guests only: open an order with its e-mail or phone reference."""
    if not desk.turn.customer.is_guest:
        return not_found(desk, order_id)
    try:
        order = guests.unlock(desk.turn.customer, references.restore(desk.turn.customer, order_id), contact)
    except guests.TooManyAttempts:
        desk.update(claim={})
        return ToolResult("refused", desk.voice.say("guest_locked"))
    if order is None:
        return ToolResult("empty", desk.voice.say("guest_mismatch"))
    desk.orders[order.number] = order
    desk.update(claim={"contact": contact})
    return ToolResult("ok", desk.voice.join(words.whereabouts(desk.voice, order)), _data(order))


def list_tickets(desk: Desk, order_id: str | None = None) -> ToolResult:
    """Progress of the customer's refunds and other requests."""
    voice, order = desk.voice, desk.orders.get(order_number(order_id or ""))
    if order_id and order is None:
        return not_found(desk, order_id)
    found = [each for each in tickets.tickets_of(desk.turn.customer) if order is None or each.order_id == order.pk]
    shown = sorted(found, key=lambda ticket: ticket.status != Ticket.Status.OPEN)[:TICKETS_SHOWN]
    about = order or next((ticket.order for ticket in shown), None)
    desk.state = progress.answered(desk.state, "track_refund", order_id=about.number if about else desk.state.order_id)
    if not shown:
        return ToolResult("empty", _no_tickets(desk, order))
    lines = [words.ticket_status(voice, ticket) for ticket in shown]
    data = [{"id": t.pk, "kind": t.kind, "status": t.status, "order_id": t.order and t.order.number} for t in shown]
    return ToolResult("ok", "\n".join(lines), {"count": len(found), "tickets": data})


def current(desk: Desk, order_id: str) -> Order | None:
    """One of this customer's orders as the shop has it now, read once a turn. Raises `ShopUnavailable`."""
    order = desk.orders.get(order_number(order_id))
    if order and order.number not in desk.fresh:
        order = desk.orders[order.number] = _read(order)
        desk.fresh.add(order.number)
    return order


def not_found(desk: Desk, order_id: str) -> ToolResult:
    key = "ask_guest_contact" if desk.turn.customer.is_guest else "no_such_order"
    return ToolResult("empty", desk.voice.say(key, number=order_number(order_id)[:64]))


def _read(order: Order) -> Order:
    deadline = time.monotonic() + READ_BUDGET_SECONDS
    for _ in range(READ_ATTEMPTS - 1):
        try:
            return orders.fresh(order)
        except ShopUnavailable:
            if time.monotonic() > deadline:
                raise
    return orders.fresh(order)


def _also_asked(desk: Desk, order: Order) -> list[str]:
    """Answers to what the message asks beyond "where is it?"."""
    voice, text, customer = desk.voice, desk.text, desk.turn.customer
    said = []
    under_way = order.status in (Order.Status.PENDING, Order.Status.SHIPPED)
    if under_way and cues.has("hurry", text):
        said.append(voice.say("cannot_hurry"))
        desk.buttons.append(desk.task_button("human"))
    elif under_way and cues.has("when", text):
        said.append(voice.say("no_estimate" if order.status == Order.Status.SHIPPED else "no_dispatch_date"))
    if cues.has("amount", text):
        said.append(voice.say("order_total", **words.values(voice, order)))
    if cues.has("destination", text) and order.address and not customer.is_guest:
        said.append(voice.say("order_address", address=references.store(customer, "ADDRESS", order.address)))
    if cues.has("not_received", text) and order.status == Order.Status.DELIVERED:
        said += [voice.say("not_received"), desk.offer_person()]
    if desk.namesakes[:1] == [order]:
        said += ["\n", voice.say("namesakes"), "\n", choosing.show(desk, desk.namesakes)]
    return said


def _no_tickets(desk: Desk, order: Order | None) -> str:
    if order and order.status in (Order.Status.REFUNDED, Order.Status.CANCELLED):
        return desk.voice.join(words.whereabouts(desk.voice, order))
    desk.buttons.append(desk.task_button("refund", order.number if order else None))
    return (
        desk.voice.say("no_tickets_for", **words.values(desk.voice, order)) if order else desk.voice.say("no_tickets")
    )


def _data(order: Order) -> dict[str, Any]:
    return {
        "order_id": order.number,
        "status": order.status,
        "items": [item["name"] for item in order.items[:10]],
        "total": f"{order.total:.2f} {order.currency}",
        "placed_at": order.placed_at.date().isoformat(),
        "delivered_at": order.delivered_at and order.delivered_at.date().isoformat(),
        "carrier": order.carrier or None,
        "tracking_number": order.tracking_number or None,
    }
