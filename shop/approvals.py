"""What approving a ticket may come to, and what it then does, here and in a connected shop."""

from decimal import Decimal

from django.utils.translation import gettext as _

from customers.vault import references
from jobs.queue import enqueue
from shop import items, orders
from shop.backends import NO_PART_REFUNDS, Backend, NeedsStaff, ShopRefused, backend, is_live
from shop.claims import Claims
from shop.models import Order, Ticket


class CannotDecide(Exception):
    """Its message tells the member of staff why."""


class WrongAmount(CannotDecide):
    """Another amount would do."""


def check_open(ticket: Ticket) -> None:
    if ticket.status == Ticket.Status.WITHDRAWN:
        raise CannotDecide(_("The customer has withdrawn this ticket."))
    if ticket.status != Ticket.Status.OPEN:
        raise CannotDecide(_("This ticket has already been decided."))


def settle_amount(ticket: Ticket, amount: Decimal | None) -> None:
    """Sets, without saving, what is approved. The order is locked, so two approvals cannot spend the same money."""
    if amount is not None and (ticket.kind not in Ticket.MOVE_MONEY or ticket.order is None):
        raise WrongAmount(_("This ticket moves no money, so it takes no amount."))
    if ticket.order is None or ticket.kind in (*Ticket.NEED_NO_APPROVAL, Ticket.Kind.INVOICE):
        return
    claims = Claims.on(ticket.order)
    _check_not_overtaken(ticket, claims)
    if ticket.kind not in Ticket.MOVE_MONEY:
        return
    asked, currency = ticket.amount, ticket.order.currency
    approved = asked if amount is None else amount
    if approved is None or (approved <= 0 and approved != asked):
        raise WrongAmount(_("Give the amount to repay."))
    if asked is not None and approved > asked:
        raise WrongAmount(_("At most the %s that was asked can be approved.") % f"{asked} {currency}")
    if approved > claims.left_to_repay:
        raise WrongAmount(_("Only %s of this order is left to repay.") % f"{claims.left_to_repay} {currency}")
    ticket.amount, ticket.asked_amount = items.cents(approved), None if approved == asked else asked


def act_on(ticket: Ticket) -> None:
    """In the transaction that approves it."""
    order = ticket.order
    if order is None or ticket.kind not in (*Ticket.MOVE_MONEY, Ticket.Kind.CHANGE_ADDRESS):
        return
    if is_live():
        _hand_to_backend(ticket, order)
    elif ticket.kind == Ticket.Kind.CHANGE_ADDRESS:
        orders.change_here(order, address=new_address(ticket))
    elif ticket.kind == Ticket.Kind.REFUND and Claims.on(order).all_refunded:
        orders.change_here(order, status=Order.Status.REFUNDED.value)


def fulfil(ticket: Ticket, order: Order) -> None:
    """Tell the live back end of an approval. Raises `ShopUnavailable`."""
    reference = f"Regulars ticket {ticket.pk}"
    try:
        if ticket.kind == Ticket.Kind.CHANGE_ADDRESS:
            if not (address := new_address(ticket)):  # The customer was erased meanwhile.
                _record(ticket, "")
                return
            backend().change_address(order, address)
        elif is_whole_refund(ticket, order):
            backend().refund(order, reference)
        elif ticket.amount:
            given_up = items.on_tickets(order, [ticket] if ticket.kind == Ticket.Kind.REFUND else [])
            backend().refund_part(order, reference, ticket.amount, items.lines_of(given_up))
    except ShopRefused as refusal:
        _record(ticket, Ticket.Fulfilment.BY_HAND, str(refusal))
        if isinstance(refusal, NeedsStaff):
            return
        raise
    _record(ticket, Ticket.Fulfilment.SENT)
    orders.fresh(order)


def is_whole_refund(ticket: Ticket, order: Order) -> bool:
    """Only then may a back end be told to repay whatever is left."""
    others = Claims.on(order).without([ticket])
    return (
        ticket.kind == Ticket.Kind.REFUND
        and others.units([ticket]) >= others.bought
        and (ticket.amount or 0) >= order.total - order.repaid
        and not others.approved(*Ticket.MOVE_MONEY)
    )


def refunds_parts() -> bool:
    return type(backend()).refund_part is not Backend.refund_part


def new_address(ticket: Ticket) -> str:
    return references.restore(ticket.customer, ticket.details.get("address", "")) if ticket.customer else ""


def _check_not_overtaken(ticket: Ticket, claims: Claims) -> None:
    """An approved refund counts even while it is still on its way to the shop's back end."""
    status = claims.order.status
    if status == Order.Status.REFUNDED or claims.all_refunded:
        raise CannotDecide(_("This order has already been refunded. Reject the ticket instead."))
    if not claims.units([ticket]) & claims.bought <= claims.unrefunded:
        raise CannotDecide(_("Some of these items have already been refunded. Reject the ticket instead."))
    if ticket.kind == Ticket.Kind.CHANGE_ADDRESS:
        if status != Order.Status.PENDING or not new_address(ticket):
            raise CannotDecide(_("The address of this order can no longer be changed. Reject the ticket instead."))
    elif status == Order.Status.CANCELLED and ticket.kind != Ticket.Kind.REFUND:
        raise CannotDecide(_("This order has been cancelled. Reject the ticket instead."))


def _hand_to_backend(ticket: Ticket, order: Order) -> None:
    if ticket.kind == Ticket.Kind.CHANGE_ADDRESS and order.address_needs_staff:
        _record(ticket, Ticket.Fulfilment.DONE_BY_HAND)  # Its page asks staff to make the change before approving.
    elif ticket.kind in Ticket.MOVE_MONEY and not (refunds_parts() or is_whole_refund(ticket, order)):
        _record(ticket, Ticket.Fulfilment.BY_HAND, NO_PART_REFUNDS)
    else:
        _record(ticket, Ticket.Fulfilment.SENDING)
        enqueue("shop.fulfil_ticket", ticket.pk)


def _record(ticket: Ticket, fulfilment: str, note: str = "") -> None:
    ticket.fulfilment, ticket.fulfilment_note = fulfilment, note
    ticket.save(update_fields=["fulfilment", "fulfilment_note"])
