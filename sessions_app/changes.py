"""Every change to a session takes its lock, counts up its revision, and on commit reaches the hot copy and streams."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from customers import identity
from sessions_app import hot, wakeups
from sessions_app.models import Message, Session

_FIELDS = [field.attname for field in Session._meta.concrete_fields if field.name not in ("id", "customer")]


def lock(session: Session) -> None:
    """Takes the customer's lock, so that message ids follow commit order, and brings `session` up to date."""
    session.customer = identity.lock(session.customer_id)
    reread(session)


def reread(session: Session) -> None:
    if not (rows := _columns(session.pk, session.customer_id)):
        raise identity.CustomerGone
    vars(session).update(rows[0])


def _columns(pk: UUID, customer_id: int) -> QuerySet[Session, dict[str, Any]]:
    return Session.objects.filter(pk=pk, customer=customer_id).values(*_FIELDS)


def announce(
    session: Session, *, message: Message | None = None, state: dict[str, Any] | None = None, **fields: Any
) -> None:
    """Saves `fields` on a locked session, as its next revision."""
    revision = session.revision + 1
    Session.objects.filter(pk=session.pk).update(revision=revision, **fields)
    for name, value in (fields | {"revision": revision}).items():
        setattr(session, name, value)

    def tell() -> None:
        hot.advance(session, revision, message, state)
        wakeups.publish(session.pk)

    transaction.on_commit(tell, robust=True)
