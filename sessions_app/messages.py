"""The way in for every live message: masked, stored once, announced."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from sessions_app import changes, signals
from sessions_app.models import Message, Session
from shop.masking import mask


class SessionEnded(Exception):
    pass


@transaction.atomic
def append(session: Session, role: str, text: str, *, client_id: str = "", **fields: Any) -> Message:
    """A repeated `client_id` returns the first message. Only the shop's side may add to a session that has ended."""
    changes.lock(session)
    if client_id and (first := _sent_as(session.pk, client_id)):
        return first[0]
    if role == Message.Role.CUSTOMER and session.status != Session.Status.OPEN:
        raise SessionEnded
    return append_locked(session, role, text, client_id=client_id, **fields)


def append_locked(
    session: Session, role: str, text: str, *, session_fields: dict[str, Any] | None = None, **fields: Any
) -> Message:
    """For a caller that already holds `changes.lock`. What a model wrote must have been masked before it gets here."""
    text = mask(session.customer, text, from_shop=role != Message.Role.CUSTOMER)
    message = Message.objects.create(session=session, customer=session.customer, role=role, text=text, **fields)
    changes.announce(session, message=message, last_active_at=timezone.now(), **(session_fields or {}))
    signals.messages_stored.send(Session, session=session, messages=[message])
    return message


def pending(session_id: UUID) -> QuerySet[Message]:
    """The first messages whose turn has not finished."""
    return Message.objects.filter(session=session_id, pending=True).order_by("pk")[:20]


def _sent_as(session_id: UUID, client_id: str) -> QuerySet[Message]:
    return Message.objects.filter(session=session_id, client_id=client_id).exclude(client_id="")  # as the index does
