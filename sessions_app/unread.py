"""Staff replies and decisions that the customer has not seen.

`Message.unread` is cleared when one is shown to them. One that they wrote after is left out by the query instead, so
that a turn pays nothing for this.
"""

from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Exists, Min, OuterRef, QuerySet

from customers.models import Customer
from jobs import queue
from sessions_app import mail, updates
from sessions_app.models import Message, Session

MOST_TOLD = 5


def messages() -> QuerySet[Message]:
    answers = Message.objects.filter(session=OuterRef("session"), role=Message.Role.CUSTOMER, pk__gt=OuterRef("pk"))
    return Message.objects.filter(~Exists(answers), unread=True)


def by_session(customer: Customer) -> dict[str, int]:
    """How many each session holds. The one that has waited longest comes first."""
    rows = messages().filter(customer=customer).values("session").annotate(count=Count("pk"), first=Min("pk"))
    return {str(row["session"]): row["count"] for row in rows.order_by("first")}


def take(customer: Customer, session: Session) -> list[Message]:
    """What the assistant should tell in `session`: the oldest few of the other sessions."""
    return list(messages().filter(customer=customer).exclude(session=session).order_by("pk")[:MOST_TOLD])


def mark_told(told: Iterable[Message]) -> None:
    if ids := [message.pk for message in told]:
        Message.objects.filter(pk__in=ids).update(unread=False)


def mark_seen(session: Session, up_to: int, after: int = 0) -> None:
    """Staff who have the chat open see the change."""
    with transaction.atomic():
        updates.lock(session)
        if session.messages.filter(unread=True, pk__gt=after, pk__lte=up_to).update(unread=False):
            updates.announce(session)


def mark_shown(session: Session, shown: list[Message]) -> None:
    """For consecutive messages that have just gone to the customer's own token."""
    if any(message.unread for message in shown):
        mark_seen(session, shown[-1].pk, after=shown[0].pk - 1)


def mail_later(customer_id: int) -> None:
    """Each call puts the one job off, so replies that come close together share an e-mail."""
    if mail.configured():
        name, delay = "sessions_app.tasks.mail_unread", settings.EMAIL_AFTER_SECONDS
        queue.enqueue(name, customer_id, customer_id=customer_id, delay=delay)
