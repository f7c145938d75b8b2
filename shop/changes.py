"""Carry out what a customer has confirmed: checked again against the order as it is now, and exactly once."""

from dataclasses import dataclass
from typing import cast
from uuid import UUID

from celery import shared_task
from django.db import transaction

from customers import audit, identity
from customers.models import Customer
from customers.vault import references
from jobs.queue import JobTask
from shop import orders, rules, tickets, webhooks
from shop.backends import ATTEMPTS_IN_A_DAY, ShopRefused, backend, is_live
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
) -> Outcome:
    """Repeating a key returns the first outcome. `details` is masked text; an address change needs its "address".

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
            decision = rules.decide(change, order, guest=customer.is_guest)
            if decision.outcome != expected or expected not in ("at_once", "ticket"):
                return Outcome(False, decision, order, decision.ticket)
            confirmed = ConfirmedChange.objects.create(
                key=key,
                customer=customer,
                order=order,
                change=change,
                outcome=decision.outcome,
                reason=decision.reason,
                details=details or {},
                priority=priority,
                session_id=session_id,
            )
            _begin(confirmed)
    if not confirmed.finished:
        confirmed = _write_back(confirmed)
    return _outcome(confirmed)


@shared_task(base=JobTask, name="shop.settle_change", max_attempts=ATTEMPTS_IN_A_DAY)
def settle(ref: str) -> None:
    """A write whose answer was lost may have reached the shop. If so finish it, so that no repayment is missed."""
    confirmed = ConfirmedChange.objects.filter(pk=ref, finished=False).first()
    if confirmed is None:
        return
    order = orders.fresh(confirmed.order)
    if _took_effect(confirmed, order):
        _finish_once(confirmed)
    else:
        ConfirmedChange.objects.filter(pk=ref, finished=False).delete()


def _took_effect(confirmed: ConfirmedChange, order: Order) -> bool:
    if confirmed.change == "change_address":
        return _new_address(confirmed) in order.address
    return order.status == Order.Status.CANCELLED


def _begin(confirmed: ConfirmedChange) -> None:
    if confirmed.outcome == "at_once" and is_live():
        settle.enqueue(confirmed.pk, customer_id=confirmed.customer_id, delay=SETTLE_AFTER_SECONDS)
    else:
        _finish(confirmed)


def _write_back(confirmed: ConfirmedChange) -> ConfirmedChange:
    try:
        if confirmed.change == "change_address":
            backend().change_address(confirmed.order, _new_address(confirmed))
        else:
            backend().cancel(confirmed.order)
    except ShopRefused:
        ConfirmedChange.objects.filter(pk=confirmed.pk, finished=False).delete()
        raise
    return _finish_once(confirmed)


def _finish_once(confirmed: ConfirmedChange) -> ConfirmedChange:
    with transaction.atomic():
        identity.lock(confirmed.customer_id)
        confirmed = ConfirmedChange.objects.get(pk=confirmed.pk)
        confirmed.order = Order.objects.select_for_update().get(pk=confirmed.order_id)
        if not confirmed.finished:
            _finish(confirmed)
    return confirmed


def _finish(confirmed: ConfirmedChange) -> None:
    order, customer = confirmed.order, confirmed.customer
    at_once = confirmed.outcome == "at_once"
    if at_once:
        if confirmed.change == "change_address":
            event, values = "order.address_changed", {"address": _new_address(confirmed)}
        else:
            event, values = "order.cancelled", {"status": Order.Status.CANCELLED.value}
        orders.change_here(order, **values)
        audit.record(event, actor=None, customer=customer, target=order)
        webhooks.emit(event, {"order_id": order.number, "customer_id": customer.external_id}, customer=customer)
    if not (at_once and confirmed.change == "change_address"):
        confirmed.ticket = tickets.open_ticket(
            customer=customer,
            kind=rules.ticket_kind(confirmed.change),
            order=order,
            cause="cancelled" if at_once else confirmed.reason,
            details=confirmed.details,
            priority=confirmed.priority,
            session_id=confirmed.session_id,
        )
    confirmed.finished, confirmed.details = True, {}
    confirmed.save()


def _new_address(confirmed: ConfirmedChange) -> str:
    return references.restore(confirmed.customer, confirmed.details["address"])


def _outcome(confirmed: ConfirmedChange) -> Outcome:
    decision = rules.Decision(
        cast(rules.Verdict, confirmed.outcome),
        cast(rules.Reason, confirmed.reason),
        ShopRules.current().return_window_days,
        confirmed.ticket,
    )
    return Outcome(True, decision, confirmed.order, confirmed.ticket)
