"""Open tickets, and let staff decide each one exactly once."""

from typing import Any
from uuid import UUID

from celery import shared_task
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from customers import audit, identity
from customers.models import Customer
from customers.vault import references
from jobs.errors import Permanent
from jobs.queue import JobTask
from shop import orders, webhooks
from shop.backends import ATTEMPTS_IN_A_DAY, ShopRefused, backend, is_live
from shop.masking import mask
from shop.models import Order, Ticket
from shop.signals import ticket_decided


class CannotDecide(Exception):
    """Its message tells the member of staff why."""


def tickets_of(customer: Customer) -> list[Ticket]:
    """Newest first, each with its order."""
    return list(Ticket.objects.filter(customer=customer).select_related("order"))


def open_ticket(*, customer: Customer, kind: str, order: Order | None, **fields: Any) -> Ticket:
    """The caller holds the customer's lock and the order's. An open ticket of the same kind is returned instead."""
    if kind != Ticket.Kind.COMPLAINT and (
        standing := Ticket.objects.filter(order=order, kind=kind, status=Ticket.Status.OPEN).first()
    ):
        return standing
    ticket = Ticket.objects.create(customer=customer, kind=kind, order=order, **fields)
    webhooks.emit("ticket.created", _payload(ticket), customer=ticket.customer)
    return ticket


def open_complaint(
    *,
    key: str,
    customer: Customer,
    details: dict[str, str],
    order: Order | None = None,
    priority: str = Ticket.Priority.NORMAL,
    session_id: UUID | None = None,
) -> Ticket:
    """Exactly once for a key. `details` is masked text."""
    with transaction.atomic():
        identity.lock(customer.pk)
        return Ticket.objects.filter(customer=customer, kind=Ticket.Kind.COMPLAINT, key=key).first() or open_ticket(
            customer=customer,
            kind=Ticket.Kind.COMPLAINT,
            order=order and orders.readable_by(customer).get(pk=order.pk),
            key=key,
            details=details,
            priority=priority,
            session_id=session_id,
        )


def may_decide(user: User, ticket: Ticket) -> bool:
    """Support can close a complaint. Anything else needs a supervisor."""
    return user.has_perm("shop.change_ticket" if ticket.kind == Ticket.Kind.COMPLAINT else "shop.approve_ticket")


def decide(ticket: Ticket, approve: bool, reason: str, user: User) -> Ticket:
    """Raises `CannotDecide` if events have overtaken it, and `ShopUnavailable` if the order cannot be checked."""
    if not may_decide(user, ticket):
        raise PermissionDenied
    if not approve and not reason.strip():
        raise CannotDecide(_("Give a reason for rejecting: the customer will see it."))
    if approve and ticket.order and ticket.kind != Ticket.Kind.COMPLAINT:
        orders.fresh(ticket.order)
    with transaction.atomic():
        if ticket.customer_id:
            identity.lock(ticket.customer_id)
        ticket = _claim(ticket, approve, reason.strip(), user)
        if ticket.status == Ticket.Status.APPROVED:
            _act_on(ticket)
        audit.record(f"ticket.{ticket.status}", actor=user, customer=ticket.customer, target=ticket, kind=ticket.kind)
        webhooks.emit("ticket.decided", _payload(ticket), customer=ticket.customer)
        ticket_decided.send(Ticket, ticket=ticket)
    return ticket


@shared_task(base=JobTask, name="shop.fulfil_ticket", max_attempts=ATTEMPTS_IN_A_DAY)
def fulfil(ref: str) -> None:
    """Tell the live back end of an approved refund or address change."""
    ticket = Ticket.objects.filter(pk=ref, status=Ticket.Status.APPROVED).first()
    if ticket is None or ticket.order is None:
        return
    try:
        if ticket.kind == Ticket.Kind.REFUND:
            backend().refund(ticket.order, f"Regulars ticket {ticket.pk}")
        elif address := _new_address(ticket):
            backend().change_address(ticket.order, address)
    except ShopRefused as refusal:
        raise Permanent(str(refusal)) from refusal
    orders.fresh(ticket.order)


def _claim(ticket: Ticket, approve: bool, reason: str, user: User) -> Ticket:
    accepted = Ticket.Status.RESOLVED if ticket.kind == Ticket.Kind.COMPLAINT else Ticket.Status.APPROVED
    claimed = Ticket.objects.filter(pk=ticket.pk, status=Ticket.Status.OPEN).update(
        status=accepted if approve else Ticket.Status.REJECTED,
        decided_at=timezone.now(),
        decided_by=user,
        # With the customer erased there is no vault to mask into, and nobody to tell.
        decision_reason=mask(ticket.customer, reason, from_shop=True) if ticket.customer else "",
    )
    if not claimed:
        raise CannotDecide(_("This ticket has already been decided."))
    return Ticket.objects.get(pk=ticket.pk)


def _act_on(ticket: Ticket) -> None:
    if ticket.order_id is None or ticket.kind == Ticket.Kind.INVOICE:
        return
    order = Order.objects.select_for_update().get(pk=ticket.order_id)
    _refuse_if_repaid(ticket, order)
    if ticket.kind == Ticket.Kind.EXCHANGE:
        if order.status == Order.Status.CANCELLED:
            raise CannotDecide(_("This order has been cancelled. Reject the ticket instead."))
        return
    if ticket.kind == Ticket.Kind.REFUND:
        values = {"status": Order.Status.REFUNDED.value}
    elif order.status != Order.Status.PENDING or not (address := _new_address(ticket)):
        raise CannotDecide(_("The address of this order can no longer be changed. Reject the ticket instead."))
    else:
        values = {"address": address}
    if is_live():
        fulfil.enqueue(ticket.pk)
    else:
        orders.change_here(order, **values)


def _refuse_if_repaid(ticket: Ticket, order: Order) -> None:
    """An approved refund counts even while it is still on its way to the shop's back end."""
    approved = order.tickets.filter(kind=Ticket.Kind.REFUND, status=Ticket.Status.APPROVED).exclude(pk=ticket.pk)
    if order.status == Order.Status.REFUNDED or approved.exists():
        raise CannotDecide(_("This order has already been refunded. Reject the ticket instead."))


def _new_address(ticket: Ticket) -> str:
    return references.restore(ticket.customer, ticket.details.get("address", "")) if ticket.customer else ""


def _payload(ticket: Ticket) -> dict[str, Any]:
    return {
        "id": ticket.pk,
        "kind": ticket.kind,
        "status": ticket.status,
        "priority": ticket.priority,
        "order_id": ticket.order.number if ticket.order else None,
        "customer_id": ticket.customer.external_id if ticket.customer else None,
    }
