from typing import Any

from django.dispatch import receiver
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from sessions_app import handoff, updates
from sessions_app.models import Session
from shop.models import Ticket
from shop.signals import ticket_decided


@receiver(ticket_decided)
def tell_the_customer(ticket: Ticket, **signal: Any) -> None:
    """In the chat that they have open, else in their latest one."""
    chats = Session.objects.filter(customer=ticket.customer_id, imported=False).order_by("-last_active_at")
    if session := chats.filter(status=Session.Status.OPEN).first() or chats.first():
        updates.lock(session)
        with handoff.in_language_of(session):
            handoff.notify_of_decision(session, _outcome(ticket), ticket.pk)


def _outcome(ticket: Ticket) -> str:
    wording = {
        Ticket.Status.APPROVED: _("Request %(number)s (%(subject)s) has been approved."),
        Ticket.Status.REJECTED: _("Request %(number)s (%(subject)s) has been declined."),
        Ticket.Status.RESOLVED: _("Request %(number)s (%(subject)s) has been dealt with."),
    }[Ticket.Status(ticket.status)]
    subject = ticket.get_kind_display()
    if ticket.order:
        subject = _("%(kind)s, order %(order)s") % {"kind": subject, "order": ticket.order.number}
    if names := ", ".join(_named(item) for item in ticket.items):
        subject = _("%(subject)s: %(items)s") % {"subject": subject, "items": Truncator(names).chars(120)}
    lines = [wording % {"number": ticket.pk, "subject": subject}, _amount(ticket), ticket.decision_reason]
    return "\n".join(filter(None, lines))


def _named(item: dict[str, Any]) -> str:
    return f"{item['name']} × {item['quantity']}" if item["quantity"] > 1 else item["name"]


def _amount(ticket: Ticket) -> str:
    if ticket.status != Ticket.Status.APPROVED or ticket.amount is None or ticket.order is None:
        return ""
    amount = f"{ticket.amount:.2f} {ticket.order.currency}"
    if ticket.asked_amount is None:
        return _("Amount approved: %(amount)s.") % {"amount": amount}
    asked = f"{ticket.asked_amount:.2f} {ticket.order.currency}"
    return _("Amount approved: %(amount)s, of %(asked)s asked for.") % {"amount": amount, "asked": asked}
