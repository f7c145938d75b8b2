"""Every change to a session takes its lock, counts up its revision, and on commit reaches the hot copy and streams."""

from typing import Any

from django.db import transaction

from customers import identity
from sessions_app import cache, wakeups
from sessions_app.models import Message, Session

_FIELDS = [field.attname for field in Session._meta.concrete_fields if field.name not in ("id", "customer")]


def lock(session: Session) -> None:
    """Takes the customer's lock, so that message ids follow commit order, and brings `session` up to date."""
    session.customer = identity.lock(session.customer_id)
    reread(session)


def reread(session: Session) -> None:
    try:
        vars(session).update(Session.objects.values(*_FIELDS).get(pk=session.pk, customer=session.customer_id))
    except Session.DoesNotExist:
        raise identity.CustomerGone from None


def refresh(session: Session, fresh: Session) -> None:
    """Takes over what a copy that was read just now holds."""
    if fresh.customer_id != session.customer_id:
        raise identity.CustomerGone
    vars(session).update({name: getattr(fresh, name) for name in _FIELDS})
    session.customer = fresh.customer


def announce(
    session: Session, *, message: Message | None = None, state: dict[str, Any] | None = None, **fields: Any
) -> None:
    """Saves `fields` on a locked session, as its next revision."""
    revision = session.revision + 1
    Session.objects.filter(pk=session.pk).update(revision=revision, **fields)
    for name, value in (fields | {"revision": revision}).items():
        setattr(session, name, value)

    def tell() -> None:
        cache.advance(session, revision, message, state)
        wakeups.publish(session.pk)

    transaction.on_commit(tell, robust=True)
