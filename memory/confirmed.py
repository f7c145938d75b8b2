"""What a confirmed request teaches: invoice details, an address, the size of an approved exchange."""

from datetime import datetime

import pydantic
from django.db import transaction
from django.utils import timezone

from customers import identity
from customers.models import Customer
from memory import catalogue, conflicts, editing, extraction
from memory.extraction import Candidate
from sessions_app import transitions
from sessions_app.models import Message, SessionState
from shop.models import Ticket

LOOK_BACK = 40


@transaction.atomic
def teach(customer: Customer, message_id: int, key: str, value: str, *, at: datetime | None = None) -> None:
    """It meets the gate and the conflict rules as if said `at` the confirmation, so after all that led up to it."""
    message = Message.objects.filter(customer=customer, pk=message_id).first()
    if message is None or not identity.lock(customer.pk).memory_enabled or _is_off_the_record(message, value):
        return
    subject, attribute, topic = catalogue.split(key)
    try:
        candidate = Candidate(subject=subject, attribute=attribute, topic=topic, value=value, confidence=0.95)
    except pydantic.ValidationError:  # empty, or too long for a memory; the request itself stands
        return
    conflicts.consider(candidate, message, confirmed_at=at or timezone.now())
    editing.publish(customer.pk)


def teach_approved(ticket: Ticket) -> None:
    """What the customer has said since asking still wins."""
    if ticket.status != Ticket.Status.APPROVED or ticket.customer is None:
        return
    for data in SessionState.objects.filter(session=ticket.session_id).values_list("data", flat=True):
        for case in transitions.from_json(data).cases:
            for key, value in case.teaches.items() if case.ticket == ticket.pk else ():
                teach(ticket.customer, case.message, key, value, at=ticket.created_at)


def _is_off_the_record(message: Message, value: str) -> bool:
    """The value may have been given, with "don't save that", some turns before it was confirmed."""
    said = Message.objects.filter(session=message.session_id, role=Message.Role.CUSTOMER).order_by("-pk")
    texts = said.filter(text__icontains=value).values_list("text", flat=True)[:LOOK_BACK]
    return message.evidence.filter(key="").exists() or any(map(extraction.is_private, texts))
