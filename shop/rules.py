"""What happens when a customer asks to change an order. No reader can get round this."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

from django.utils import timezone

from shop import items
from shop.catalogue import search
from shop.claims import Claims
from shop.items import Line, Lines
from shop.models import Order, ShopRules, Ticket

Change = Literal[
    "cancel", "refund", "exchange", "change_address", "invoice", "reshipment", "repair", "price_adjustment", "delivery"
]
Verdict = Literal["at_once", "ticket", "refused", "already"]
Reason = Literal[
    "not_shipped",
    "shipped",
    "within_window",
    "no_delivery_date",
    "window_passed",
    "needs_approval",
    "guest",
    "invoice",
    "cancelled",
    "refunded",
    "open_ticket",
    "refund_approved",
    "some_items",
    "in_warranty",
    "warranty_passed",
    "not_delivered",
    "missing",
    "price_dropped",
    "price_not_lower",
    "price_unknown",
    "price_window_passed",
    "under_way",
    "delivered",
    "backend",
]
WHOLE_ORDER = ("change_address", "invoice", "delivery")
DECIDED = (Ticket.Status.APPROVED, Ticket.Status.REJECTED, Ticket.Status.RESOLVED)


@dataclass(frozen=True)
class Decision:
    outcome: Verdict
    reason: Reason
    window_days: int  # the period that applied: returns, warranty or price protection
    ticket: Ticket | None = None  # for "already", the one that covers the request
    lines: Lines = ()  # those asked for that are still to be had; none for a change to the order as a whole
    amount: Decimal | None = None
    replaces: tuple[Ticket, ...] = ()  # open tickets that carrying this out withdraws
    beside: tuple[Ticket, ...] = ()  # open tickets of the same kind, for other units of these items
    earlier: tuple[Ticket, ...] = ()  # decided tickets about these items, newest first
    prices: tuple[Decimal, Decimal] | None = None  # paid and present, for one of each of `lines`


def ticket_kind(change: str) -> str:
    return Ticket.Kind.REFUND if change == "cancel" else change


def period(change: str, rules: ShopRules) -> int:
    days = {"repair": rules.warranty_days, "price_adjustment": rules.price_protection_days}
    return days.get(change, rules.return_window_days)


def decide(
    change: Change, order: Order, *, guest: bool, lines: Iterable[Line] = (), rules: ShopRules | None = None
) -> Decision:
    """Apply the shop's rules. No `lines` means the whole order. Asking again for a decision's lines gives the same."""
    rules, claims, kind = rules or ShopRules.current(), Claims.on(order), ticket_kind(change)
    named = Counter[int]() if change in WHOLE_ORDER else items.count(lines)
    asked = named or (Counter() if change in WHOLE_ORDER else claims.bought)
    earlier = tuple(
        ticket
        for ticket in claims.touching(asked, claims.tickets)
        if ticket.status in DECIDED and (asked or ticket.kind == kind)
    )
    days = period(change, rules)
    free, blocking = available(kind, asked, claims)
    if order.status in (Order.Status.CANCELLED, Order.Status.REFUNDED):
        closed: Reason = "cancelled" if order.status == Order.Status.CANCELLED else "refunded"
        return Decision("already", closed, days, blocking, earlier=earlier)
    if blocking and not free:
        standing: Reason = "open_ticket" if blocking.status == Ticket.Status.OPEN else "refund_approved"
        return Decision("already", standing, days, blocking, earlier=earlier)
    if named and not free:  # The shop has taken these items off the order.
        return Decision("already", "cancelled", days, earlier=earlier)
    outcome, reason = _by_status(change, order, rules, some=not free >= claims.unclaimed)
    if guest and (outcome == "at_once" or reason == "backend"):
        outcome, reason = "ticket", "guest"
    decision = Decision(outcome, reason, days, lines=items.lines_of(free), earlier=earlier)
    decision = replace(decision, beside=tuple(claims.touching(free, claims.open(kind))) if free else ())
    if outcome == "refused":
        return decision
    if kind == Ticket.Kind.PRICE_ADJUSTMENT:
        return _against_the_catalogue(decision, claims)
    amount = claims.refund_for(free) if kind == Ticket.Kind.REFUND else None
    return replace(decision, amount=amount, replaces=tuple(ticket for ticket, _ in displaced(kind, free, claims)))


def displaced(kind: str, units: Counter[int], claims: Claims) -> list[tuple[Ticket, Counter[int]]]:
    """The open tickets that must give way, each with the units that it loses.

    Only as many as need be: of two mugs, one can be refunded while the other is exchanged.
    """
    if kind not in Ticket.REMEDIES:
        return []
    rivals = [[other for other in Ticket.REMEDIES if other != kind]]
    if kind == Ticket.Kind.REFUND:
        rivals.append([Ticket.Kind.PRICE_ADJUSTMENT])  # The refund includes the difference.
    taken = []
    for kinds in rivals:
        short = units - (claims.unrefunded - claims.units(claims.open(kind, *kinds)))
        for ticket in claims.open(*kinds):
            if (lost := short & claims.units([ticket])) or not claims.bought:
                taken.append((ticket, lost))
                short -= lost
    return taken


def available(kind: str, asked: Counter[int], claims: Claims) -> tuple[Counter[int], Ticket | None]:
    """What can be had of `asked`, and a ticket that stands in the way of any of it."""
    if kind in WHOLE_ORDER:
        return Counter(), next(iter(claims.open(kind)), None)
    kinds = (kind, "refund") if kind == Ticket.Kind.PRICE_ADJUSTMENT else (kind,)
    standing = claims.open(*kinds) + claims.approved("refund")
    return asked & (claims.bought - claims.units(standing)), next(iter(claims.touching(asked, standing)), None)


def _by_status(change: Change, order: Order, rules: ShopRules, *, some: bool) -> tuple[Verdict, Reason]:
    if change == "invoice":
        return "ticket", "invoice"
    if change == "delivery":
        return ("refused", "delivered") if order.status == Order.Status.DELIVERED else ("ticket", "under_way")
    if change == "price_adjustment":
        in_time = _within(order.placed_at, rules.price_protection_days)
        return ("ticket", "price_unknown") if in_time else ("refused", "price_window_passed")
    if order.status == Order.Status.PENDING:
        return _before_shipping(change, order, rules, some=some)
    if change == "change_address":
        return "refused", "shipped"
    # Many shops never learn that a parcel has arrived, so a shipped order may have.
    if change == "reshipment":
        return "ticket", "missing"
    if change == "repair":
        if _within(order.delivered_at or order.placed_at, rules.warranty_days):
            return "ticket", "in_warranty"
        return ("refused", "warranty_passed") if order.delivered_at else ("ticket", "no_delivery_date")
    if order.status == Order.Status.SHIPPED:
        return "ticket", "shipped"
    if order.delivered_at is None:
        return "ticket", "no_delivery_date"
    if _within(order.delivered_at, rules.return_window_days):
        return "ticket", "within_window"
    return ("ticket" if rules.late_returns_go_to_staff else "refused"), "window_passed"


def _before_shipping(change: Change, order: Order, rules: ShopRules, *, some: bool) -> tuple[Verdict, Reason]:
    if change in ("reshipment", "repair"):
        return "refused", "not_delivered"
    if change == "exchange":
        return "ticket", "not_shipped"
    if change == "change_address":
        if order.address_needs_staff:
            return "ticket", "backend"
        held = rules.address_change_needs_approval
    elif some:
        return "ticket", "some_items"
    else:
        held = rules.cancelling_needs_approval
    return ("ticket", "needs_approval") if held else ("at_once", "not_shipped")


def _within(start: datetime, days: int) -> bool:
    return timezone.now() - start <= timedelta(days=days)


def _against_the_catalogue(decision: Decision, claims: Claims) -> Decision:
    """The lines that are cheaper now. Failing that, staff decide on those whose price is not known."""
    known = {line: prices for line in decision.lines if (prices := _prices(line.index, claims))}
    cheaper = {line: (paid, present) for line, (paid, present) in known.items() if present < paid}
    unknown = tuple(line for line in decision.lines if line not in known)
    if not cheaper and (unknown or not known):
        return replace(decision, lines=unknown)
    paid, present = (sum(column, Decimal()) for column in zip(*(cheaper or known).values(), strict=True))
    if not cheaper:
        return replace(decision, outcome="refused", reason="price_not_lower", prices=(paid, present))
    difference = sum(((before - now) * line.quantity for line, (before, now) in cheaper.items()), Decimal())
    amount = min(difference, claims.left_to_repay)
    return replace(decision, reason="price_dropped", lines=tuple(cheaper), amount=amount, prices=(paid, present))


def _prices(index: int, claims: Claims) -> tuple[Decimal, Decimal] | None:
    """Paid and present, for one unit. Tax that was added to the price is left out, as it is in the catalogue."""
    order, one = claims.order, Counter({index: 1})
    item, share = order.items[index], items.share(order, one)
    variant = search.variant_of(item)
    if share is None or variant is None or variant.product.currency != order.currency:
        return None
    return min(share, Decimal(item.get("price") or share)) - claims.adjusted(one), variant.price
