"""Every change to a session takes its lock, counts up its revision, and on commit reaches the hot copy and streams."""

from typing import Any

from django.db import transaction

from customers import identity
from sessions_app import hot, wakeups
from sessions_app.models import Message, Session

_FIELDS = [field.attname for field in Session._meta.concrete_fields if field.name not in ("id", "customer")]


def lock(session: Session) -> None:
    """Takes the customer's lock, so that message ids follow commit order, and brings `session` up to date."""
    identity.lock(session.customer_id)
    reread(session)


def reread(session: Session) -> None:
    row = Session.objects.filter(pk=session.pk, customer_id=session.customer_id).values(*_FIELDS).first()
    if row is None:
        raise identity.CustomerGone
    for name, value in row.items():
        setattr(session, name, value)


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
