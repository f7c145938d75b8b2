"""Carry out what a customer has confirmed: checked again against the order as it is now, and exactly once."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import cast
from uuid import UUID

from django.db import transaction

from customers import audit, identity
from customers.models import Customer
from customers.vault import references
from jobs.queue import enqueue
from shop import addresses, items, orders, rules, tickets, webhooks
from shop.backends import NeedsStaff, ShopRefused, backend, is_live
from shop.claims import Claims
from shop.items import Line
from shop.models import ConfirmedChange, Order, ShopRules, Ticket

# Longer than any call to a back end may take.
SETTLE_AFTER_SECONDS = 60


@dataclass(frozen=True)
class Outcome:
    """`done` is False when the rules now say something other than what was confirmed; `decision` is what they say."""

    done: bool
    decision: rules.Decision
    order: Order
    ticket: Ticket | None
    withdrawn: tuple[Ticket, ...] = ()


def carry_out(
    *,
    key: str,
    customer: Customer,
    change: rules.Change,
    order: Order,
    expected: rules.Verdict,
    details: dict[str, str] | None = None,
    priority: str = Ticket.Priority.NORMAL,
    session_id: UUID | None = None,
    lines: Iterable[Line] = (),
    amount: Decimal | None = None,
    summary: str = "",
) -> Outcome:
    """Repeating a key returns the first outcome. `expected`, `lines` and `amount` are what the customer was shown.

    `details` and `summary` are masked text, and an address change needs `details["address"]`.
    Raises `ShopUnavailable`, and `Order.DoesNotExist` for someone else's order. Call it outside any transaction.
    """
    if change == "change_address" and not (details or {}).get("address"):
        raise ValueError('An address change needs details["address"].')
    earlier = ConfirmedChange.objects.filter(customer=customer, key=key)
    if not earlier.exists():
        orders.fresh(orders.readable_by(customer).get(pk=order.pk))
    with transaction.atomic():
        identity.lock(customer.pk)
        confirmed = earlier.first()
        if confirmed is None:
            order = orders.readable_by(customer).select_for_update().get(pk=order.pk)
            shown = items.lines_of(items.count(lines))
            decision = rules.decide(change, order, guest=customer.is_guest, lines=shown)
            if not _is_as_shown(change, decision, expected, shown, amount):
                return Outcome(False, decision, order, decision.ticket)
            confirmed = ConfirmedChange.objects.create(
                key=key,
                customer=customer,
                order=order,
                change=change,
                outcome=decision.outcome,
                reason=decision.reason,
                details=details or {},
                summary=summary,
                priority=priority,
                session_id=session_id,
            )
            _begin(confirmed, decision)
    return _outcome(confirmed) if confirmed.finished else _write_back(confirmed)


def settle(confirmed: ConfirmedChange) -> None:
    """A write whose answer was lost may have reached the shop. If so finish it, so that no repayment is missed."""
    order = orders.fresh(confirmed.order)
    if _took_effect(confirmed, order):
        _finish_once(confirmed)
    else:
        ConfirmedChange.objects.filter(pk=confirmed.pk, finished=False).delete()


def _is_as_shown(
    change: rules.Change, decision: rules.Decision, expected: rules.Verdict, lines: items.Lines, amount: Decimal | None
) -> bool:
    return (
        decision.outcome == expected
        and expected in ("at_once", "ticket")
        and (not lines or change in rules.WHOLE_ORDER or decision.lines == lines)
        and amount in (None, decision.amount)
    )


def _took_effect(confirmed: ConfirmedChange, order: Order) -> bool:
    if confirmed.change == "change_address":
        # The shop may keep the phone number apart, and add a country.
        return addresses.without_phone(_new_address(confirmed))[0] in order.address
    return order.status == Order.Status.CANCELLED


def _begin(confirmed: ConfirmedChange, decision: rules.Decision) -> None:
    if confirmed.outcome == "ticket":
        ticket = _open_ticket(confirmed, confirmed.reason, decision.lines, decision.amount)
        if confirmed.reason == "backend":
            enqueue("shop.note_address", ticket.pk, customer_id=confirmed.customer_id)
        _close(confirmed, ticket)
    elif is_live():
        enqueue("shop.settle_change", confirmed.pk, customer_id=confirmed.customer_id, delay=SETTLE_AFTER_SECONDS)
    else:
        _finish(confirmed)


def _write_back(confirmed: ConfirmedChange) -> Outcome:
    order, is_address = confirmed.order, confirmed.change == "change_address"
    try:
        if is_address:
            backend().change_address(order, _new_address(confirmed))
        else:
            backend().cancel(order)
    except ShopRefused as refusal:
        ConfirmedChange.objects.filter(pk=confirmed.pk, finished=False).delete()
        if not (is_address and isinstance(refusal, NeedsStaff)):
            raise
        order.address_needs_staff = True
        order.save(update_fields=["address_needs_staff"])
        return Outcome(False, rules.decide("change_address", order, guest=False), order, None)
    return _outcome(_finish_once(confirmed))


def _finish_once(confirmed: ConfirmedChange) -> ConfirmedChange:
    with transaction.atomic():
        identity.lock(confirmed.customer_id)
        confirmed = ConfirmedChange.objects.get(pk=confirmed.pk)
        confirmed.order = Order.objects.select_for_update().get(pk=confirmed.order_id)
        if not confirmed.finished:
            _finish(confirmed)
    return confirmed


def _finish(confirmed: ConfirmedChange) -> None:
    """Records a change that is made at once."""
    order, customer, is_address = confirmed.order, confirmed.customer, confirmed.change == "change_address"
    if is_address:
        event, values = "order.address_changed", {"address": _new_address(confirmed)}
    else:
        event, values = "order.cancelled", {"status": Order.Status.CANCELLED.value}
    orders.change_here(order, **values)
    audit.record(event, actor=None, customer=customer, target=order)
    webhooks.emit(event, {"order_id": order.number, "customer_id": customer.external_id}, customer=customer)
    for wish in () if is_address else Claims.on(order).open(Ticket.Kind.DELIVERY):  # nothing is left to deliver
        tickets.withdraw(wish)
    _close(confirmed, None if is_address else _repayment(confirmed))


def _repayment(confirmed: ConfirmedChange) -> Ticket:
    """For all that no refund ticket covers yet."""
    claims = Claims.on(confirmed.order)
    if not claims.unclaimed and (covering := claims.open("refund") + claims.approved("refund")):
        return covering[0]
    return _open_ticket(confirmed, "cancelled", items.lines_of(claims.unclaimed), claims.refund_for(claims.unclaimed))


def _open_ticket(confirmed: ConfirmedChange, cause: str, lines: items.Lines, amount: Decimal | None) -> Ticket:
    return tickets.open_ticket(
        customer=confirmed.customer,
        kind=rules.ticket_kind(confirmed.change),
        order=confirmed.order,
        lines=lines,
        amount=amount,
        cause=cause,
        details=confirmed.details,
        summary=confirmed.summary,
        priority=confirmed.priority,
        session_id=confirmed.session_id,
    )


def _close(confirmed: ConfirmedChange, ticket: Ticket | None) -> None:
    confirmed.ticket, confirmed.finished, confirmed.details, confirmed.summary = ticket, True, {}, ""
    confirmed.save()


def _new_address(confirmed: ConfirmedChange) -> str:
    return references.restore(confirmed.customer, confirmed.details["address"])


def _outcome(confirmed: ConfirmedChange) -> Outcome:
    order, ticket = confirmed.order, confirmed.ticket
    withdrawn = tuple(ticket.replaces.all()) if ticket else ()
    decision = rules.Decision(
        cast(rules.Verdict, confirmed.outcome),
        cast(rules.Reason, confirmed.reason),
        rules.period(confirmed.change, ShopRules.current()),
        ticket,
        lines=items.lines_of(items.on_tickets(order, [ticket] if ticket else [])),
        amount=ticket.amount if ticket else None,
        replaces=withdrawn,
    )
    return Outcome(True, decision, order, ticket, withdrawn)
