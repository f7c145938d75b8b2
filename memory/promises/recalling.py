"""A customer's promises. Each staff message is read once: by the worker, or by whoever asks first."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from customers import identity
from customers.models import Customer
from memory import exclusions
from memory.models import StaffReply
from memory.promises import reading
from sessions_app.models import Message

RECALLED_FOR = timedelta(days=365)
READ_AT_ONCE = 40


@dataclass(frozen=True)
class Promise:
    text: str
    at: datetime
    by: str  # the name that the customer saw, which may be empty
    author_id: int | None
    message_id: int
    session_id: UUID
    due: datetime | None


def of(customer: Customer) -> list[Promise]:
    """Newest first. One that repeats a forgotten or masked value is left out."""
    replies = _staff_messages(customer.pk).exclude(staff_reply__undertakes=False).select_related("staff_reply")
    messages = list(replies[:READ_AT_ONCE])
    _read(customer.pk, [message for message in messages if not hasattr(message, "staff_reply")])
    promises = [
        Promise(found.text, each.sent_at, each.speaker, each.author_id, each.pk, each.session_id, found.due)
        for each in messages
        if (found := reading.at_spans(each.text, each.staff_reply.spans, each.sent_at))
    ]
    withdrawn = exclusions.of(customer).withdrawn if promises else frozenset()
    return [promise for promise in promises if promise.message_id not in withdrawn]


def read_new(customer_id: int) -> None:
    while unread := list(_staff_messages(customer_id).filter(staff_reply=None)[:READ_AT_ONCE]):
        if not _read(customer_id, unread) or len(unread) < READ_AT_ONCE:
            return


def _staff_messages(customer_id: int) -> QuerySet[Message]:
    recent = Message.objects.filter(customer=customer_id, sent_at__gt=timezone.now() - RECALLED_FOR)
    return recent.filter(role=Message.Role.STAFF).order_by("-sent_at", "-pk")


def _read(customer_id: int, messages: list[Message]) -> bool:
    """Gives each its `staff_reply`. False if some are to be read again, once the embedding model is back."""
    final = []
    for message in messages:
        spans, is_final = reading.find(message.text, message.sent_at)
        message.staff_reply = StaffReply(customer_id=customer_id, undertakes=bool(spans), spans=spans)
        final += [message.staff_reply] * is_final
    if final:
        with transaction.atomic():
            identity.lock(customer_id)
            still_here = Message.objects.filter(customer=customer_id).only("pk").in_bulk([each.pk for each in final])
            StaffReply.objects.bulk_create([each for each in final if each.pk in still_here], ignore_conflicts=True)
    return len(final) == len(messages)
