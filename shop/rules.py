"""What happens when a customer asks to change an order. No planner can get round this."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.db.models import Q
from django.utils import timezone

from shop.models import Order, ShopRules, Ticket

Change = Literal["cancel", "refund", "exchange", "change_address", "invoice"]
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
]


@dataclass(frozen=True)
class Decision:
    outcome: Verdict
    reason: Reason
    window_days: int
    ticket: Ticket | None = None


def ticket_kind(change: str) -> str:
    return Ticket.Kind.REFUND if change == "cancel" else change


def decide(change: Change, order: Order, *, guest: bool) -> Decision:
    """Apply the shop's rules. For "already", the decision carries the ticket that covers the request, if any."""
    rules = ShopRules.current()
    days = rules.return_window_days
    standing = Q(status=Ticket.Status.OPEN) | Q(status=Ticket.Status.APPROVED, kind=Ticket.Kind.REFUND)
    ticket = order.tickets.filter(standing, kind=ticket_kind(change)).first()
    if order.status == Order.Status.CANCELLED:
        return Decision("already", "cancelled", days, ticket)
    if order.status == Order.Status.REFUNDED:
        return Decision("already", "refunded", days, ticket)
    if ticket:
        return Decision("already", "open_ticket" if ticket.status == "open" else "refund_approved", days, ticket)
    outcome, reason = _by_status(change, order, rules)
    if guest and outcome == "at_once":
        return Decision("ticket", "guest", days)
    return Decision(outcome, reason, days)


def _by_status(change: Change, order: Order, rules: ShopRules) -> tuple[Verdict, Reason]:
    if change == "invoice":
        return "ticket", "invoice"
    if order.status == Order.Status.PENDING:
        return _before_shipping(change, rules)
    if change == "change_address":
        return "refused", "shipped"
    if order.status == Order.Status.SHIPPED:
        return "ticket", "shipped"
    if order.delivered_at is None:
        return "ticket", "no_delivery_date"
    if timezone.now() - order.delivered_at <= timedelta(days=rules.return_window_days):
        return "ticket", "within_window"
    return ("ticket" if rules.late_returns_go_to_staff else "refused"), "window_passed"


def _before_shipping(change: Change, rules: ShopRules) -> tuple[Verdict, Reason]:
    if change == "exchange":
        return "ticket", "not_shipped"
    held = rules.address_change_needs_approval if change == "change_address" else rules.cancelling_needs_approval
    return ("ticket", "needs_approval") if held else ("at_once", "not_shipped")
