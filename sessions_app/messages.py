"""The way in for every live message: masked, stored once, announced."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from sessions_app import signals, updates
from sessions_app.models import Message, Session
from shop.masking import mask


class SessionEnded(Exception):
    pass


@transaction.atomic
def append(session: Session, role: str, text: str, *, client_id: str = "", **fields: Any) -> Message:
    """A repeated `client_id` returns the first message. Only the shop's side may add to a session that has ended."""
    updates.lock(session)
    sent = Message.objects.filter(session=session, client_id=client_id).exclude(client_id="")  # as the index does
    if client_id and (first := sent.first()):
        return first
    if role == Message.Role.CUSTOMER and session.status != Session.Status.OPEN:
        raise SessionEnded
    return append_locked(session, role, text, client_id=client_id, **fields)


def append_locked(
    session: Session,
    role: str,
    text: str,
    *,
    state: dict[str, Any] | None = None,
    session_fields: dict[str, Any] | None = None,
    **fields: Any,
) -> Message:
    """For a caller that already holds `updates.lock`. What a model wrote must have been masked before it gets here."""
    text = mask(session.customer, text, from_shop=role != Message.Role.CUSTOMER)
    message = Message.objects.create(session=session, customer=session.customer, role=role, text=text, **fields)
    updates.announce(session, message=message, state=state, last_active_at=timezone.now(), **(session_fields or {}))
    signals.messages_stored.send(Session, session=session, messages=[message])
    return message


def pending(session: Session) -> list[Message]:
    """The first messages whose turn has not finished. If there are any, `session` is brought up to date as well."""
    waiting = list(
        Message.objects.filter(session=session, pending=True).select_related("session__customer").order_by("pk")[:20]
    )
    if waiting:
        updates.refresh(session, waiting[0].session)
    return waiting
