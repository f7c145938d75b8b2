"""Open and withdraw tickets, and let staff decide each one exactly once."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from customers import audit, identity
from customers.models import Customer, Token
from shop import approvals, items, orders, rules, webhooks
from shop.claims import Claims
from shop.items import Line
from shop.masking import mask
from shop.models import Order, Ticket
from shop.signals import ticket_decided

# The third report of a fault in one product is urgent.
REPORTS_BEFORE_URGENT = 2


def open_ticket(
    *, customer: Customer | None, kind: str, order: Order | None, lines: Iterable[Line] = (), **fields: Any
) -> Ticket:
    """Withdraws any other remedy for the same items. The caller holds the customer's lock and the order's."""
    units = items.count(lines)
    ticket = Ticket(customer=customer, kind=kind, order=order, **fields)
    displaced = []
    if order:
        ticket.items = items.for_ticket(order, items.lines_of(units))
        displaced = rules.displaced(kind, units, Claims.on(order))
    if _is_repeated_fault(ticket):
        ticket.priority = Ticket.Priority.HIGH
    ticket.save()
    _announce("ticket.created", ticket)
    for old, _ in displaced:
        _mark_withdrawn(old, replaced_by=ticket)
    if order and displaced:
        for old, lost in displaced:
            _carry_on(old, order, items.on_tickets(order, [old]) - lost)
        _reprice_refunds(order)
    return ticket


def open_request(
    *,
    key: str,
    customer: Customer,
    kind: str,
    details: dict[str, str],
    summary: str = "",
    order: Order | None = None,
    lines: Iterable[Line] = (),
    priority: str = Ticket.Priority.NORMAL,
    session_id: UUID | None = None,
) -> Ticket:
    """A complaint or a request, exactly once for a key. `details` and `summary` are masked text."""
    if kind not in (Ticket.Kind.COMPLAINT, Ticket.Kind.REQUEST):
        raise ValueError(f"A {kind} ticket follows the shop's rules: use changes.carry_out.")
    with transaction.atomic():
        identity.lock(customer.pk)
        if opened := Ticket.objects.filter(customer=customer, kind=kind, key=key).first():
            return opened
        order = order and orders.readable_by(customer).get(pk=order.pk)
        lines = items.lines_of(items.count(lines) & items.count(items.everything(order))) if order else ()
        fields = {"key": key, "details": details, "summary": summary, "priority": priority, "session_id": session_id}
        return open_ticket(customer=customer, kind=kind, order=order, lines=lines, **fields)


@transaction.atomic
def open_promise(
    *,
    customer: Customer,
    message_id: int,
    summary: str,
    owner_id: int | None,
    due_at: datetime | None,
    session_id: UUID | None,
    chased: bool = False,
) -> Ticket:
    """One for each message. Chasing makes it urgent, and opens it again if it had been marked as kept."""
    identity.lock(customer.pk)
    promise = Ticket.objects.filter(customer=customer, kind=Ticket.Kind.PROMISE, message_id=message_id).first()
    if promise is None:
        fields: dict[str, Any] = {"summary": summary, "owner_id": owner_id, "due_at": due_at, "session_id": session_id}
        fields["priority"] = Ticket.Priority.HIGH if chased else Ticket.Priority.NORMAL
        return open_ticket(customer=customer, kind=Ticket.Kind.PROMISE, order=None, message_id=message_id, **fields)
    if chased:
        promise.priority = Ticket.Priority.HIGH
        if promise.status == Ticket.Status.RESOLVED:
            promise.status, promise.decided_at, promise.decided_by = Ticket.Status.OPEN, None, None
        promise.save()
    return promise


def can_withdraw(ticket: Ticket) -> bool:
    """Not a promise, nor the repayment of a cancelled order: that would leave the money with the shop."""
    if ticket.status != Ticket.Status.OPEN or ticket.kind == Ticket.Kind.PROMISE:
        return False
    cancelled = ticket.order is not None and ticket.order.status == Order.Status.CANCELLED
    return not (cancelled and ticket.kind == Ticket.Kind.REFUND)


@transaction.atomic
def withdraw(ticket: Ticket, part: Iterable[Line] = ()) -> bool:
    """Says whether it is withdrawn now, so that a repeat is true too. `ticket` is brought up to date.

    With `part`, its other items go on in the ticket that is its `replaced_by`.
    """
    _lock(ticket)
    if can_withdraw(ticket):
        _mark_withdrawn(ticket)
        if ticket.order and (units := items.count(part)):
            ticket.replaced_by = _carry_on(ticket, ticket.order, items.on_tickets(ticket.order, [ticket]) - units)
            ticket.save(update_fields=["replaced_by"])
        if ticket.order:
            _reprice_refunds(ticket.order)
    return ticket.status == Ticket.Status.WITHDRAWN


@transaction.atomic
def add_return_parcel(ticket: Ticket, number: str) -> bool:
    """Goods are sent back before approval or after it. `number` is masked text."""
    _lock(ticket)
    if ticket.kind not in Ticket.REMEDIES or ticket.status not in (Ticket.Status.OPEN, Ticket.Status.APPROVED):
        return False
    parcels = [*filter(None, ticket.details.get("return_parcel", "").split(", "))]
    if number not in parcels:
        ticket.details["return_parcel"] = ", ".join([*parcels, number])
        ticket.save(update_fields=["details"])
    return True


@transaction.atomic
def revise(ticket: Ticket, details: dict[str, str], words: str) -> bool:
    """The customer changes what an open ticket asks for. `words` joins its summary. False once it is decided."""
    _lock(ticket)
    if ticket.status != Ticket.Status.OPEN:
        return False
    kept = {name: value for name, value in ticket.details.items() if name in ("fault", "reason", "return_parcel")}
    if ticket.details != details | kept:
        ticket.details, ticket.summary = details | kept, f"{ticket.summary}\n{words}".strip()
        ticket.save(update_fields=["details", "summary"])
        _announce("ticket.updated", ticket)
    return True


def may_decide(user: User, ticket: Ticket) -> bool:
    """Support can close what needs no approval. Anything else needs a supervisor."""
    return user.has_perm("shop.change_ticket" if ticket.kind in Ticket.NEED_NO_APPROVAL else "shop.approve_ticket")


def decide(ticket: Ticket, approve: bool, reason: str, actor: User | Token, amount: Decimal | None = None) -> Ticket:
    """`amount` approves part of what was asked.

    Raises `approvals.CannotDecide` if events have overtaken it, and `ShopUnavailable` if the order cannot be checked.
    """
    user = actor if isinstance(actor, User) else None
    if user and not may_decide(user, ticket):
        raise PermissionDenied
    ticket = Ticket.objects.get(pk=ticket.pk)
    approvals.check_open(ticket)
    needs_approval = ticket.kind not in Ticket.NEED_NO_APPROVAL
    if approve and needs_approval and ticket.order:
        orders.fresh(ticket.order)
    with transaction.atomic():
        _lock(ticket)
        approvals.check_open(ticket)
        if approve:
            approvals.settle_amount(ticket, amount)
        accepted = Ticket.Status.APPROVED if needs_approval else Ticket.Status.RESOLVED
        ticket.status = accepted if approve else Ticket.Status.REJECTED
        ticket.decided_at, ticket.decided_by = timezone.now(), user
        # With no customer there is no vault to mask into, and nobody to tell.
        ticket.decision_reason = mask(ticket.customer, reason.strip(), from_shop=True) if ticket.customer else ""
        ticket.save()
        if ticket.status == Ticket.Status.APPROVED:
            approvals.act_on(ticket)
        elif ticket.order:
            _reprice_refunds(ticket.order)
        audit.record(f"ticket.{ticket.status}", actor=actor, customer=ticket.customer, target=ticket, kind=ticket.kind)
        _announce("ticket.decided", ticket)
        ticket_decided.send(Ticket, ticket=ticket)
    return ticket


def _lock(ticket: Ticket) -> None:
    """The customer, the order, the ticket: always in this order. Then `ticket` and its order are as they are now."""
    if ticket.customer_id:
        identity.lock(ticket.customer_id)
    order = Order.objects.select_for_update().get(pk=ticket.order_id) if ticket.order_id else None
    ticket.refresh_from_db(from_queryset=Ticket.objects.select_for_update())
    ticket.order = order


def _mark_withdrawn(ticket: Ticket, replaced_by: Ticket | None = None) -> None:
    ticket.status, ticket.decided_at, ticket.replaced_by = Ticket.Status.WITHDRAWN, timezone.now(), replaced_by
    ticket.save(update_fields=["status", "decided_at", "replaced_by"])
    audit.record("ticket.withdrawn", actor=None, customer=ticket.customer_id, target=ticket, kind=ticket.kind)
    _announce("ticket.withdrawn", ticket)


def _carry_on(old: Ticket, order: Order, rest: Counter[int]) -> Ticket | None:
    """The items of a withdrawn ticket that are still wanted keep their place in the queue."""
    if not rest:
        return None
    kept = ("customer_id", "kind", "priority", "details", "summary", "cause", "session_id", "created_at", "owner_id")
    ticket = Ticket(order=order, **{name: getattr(old, name) for name in kept})
    ticket.items = items.for_ticket(order, items.lines_of(rest))
    if old.kind == Ticket.Kind.REFUND:
        ticket.amount = Claims.on(order).refund_for(rest)
    elif old.kind == Ticket.Kind.PRICE_ADJUSTMENT:
        ticket.amount = rules.decide("price_adjustment", order, guest=False, lines=items.lines_of(rest)).amount
    ticket.save()
    old.photos.update(ticket=ticket)
    _announce("ticket.created", ticket)
    return ticket


def _reprice_refunds(order: Order) -> None:
    """A refund that was for the last item no longer is once another is dropped, so its shipping goes."""
    claims = Claims.on(order)
    for ticket in claims.open("refund") if claims.unclaimed and order.status != Order.Status.CANCELLED else ():
        worth = claims.without([ticket]).refund_for(claims.units([ticket]))
        if worth is not None and ticket.amount is not None and worth < ticket.amount:
            Ticket.objects.filter(pk=ticket.pk).update(amount=worth)


def _is_repeated_fault(ticket: Ticket) -> bool:
    if not (ticket.customer and _faulty_products(ticket)):
        return False
    earlier = Ticket.objects.filter(customer=ticket.customer).exclude(status=Ticket.Status.WITHDRAWN)
    reports = Counter(name for each in earlier for name in _faulty_products(each))
    return any(reports[name] >= REPORTS_BEFORE_URGENT for name in _faulty_products(ticket))


def _faulty_products(ticket: Ticket) -> set[str]:
    about_a_fault = ticket.kind == Ticket.Kind.REPAIR or ticket.details.get("fault")
    return {item["name"].casefold() for item in ticket.items} if about_a_fault else set()


def _announce(event: str, ticket: Ticket) -> None:
    payload = {
        "id": ticket.pk,
        "kind": ticket.kind,
        "status": ticket.status,
        "priority": ticket.priority,
        "order_id": ticket.order.number if ticket.order else None,
        "customer_id": ticket.customer.external_id if ticket.customer else None,
        "items": [{"name": item["name"], "quantity": item["quantity"]} for item in ticket.items],
        "amount": None if ticket.amount is None else f"{ticket.amount:.2f}",
    }
    webhooks.emit(event, payload, customer=ticket.customer)
