"""The hot copy of an open session, at `session:{id}` in the cache: its state and recent messages.

A copy is used only if it has the session's present revision, so a stale or lost one costs a query and nothing else.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from sessions_app.models import Message, Session, SessionState

RECENT_MESSAGES = 48


@dataclass(frozen=True)
class Said:
    id: int
    role: str
    text: str
    sent_at: datetime
    extras: dict[str, Any] = field(default_factory=dict)


def key(session_id: UUID | str) -> str:
    return f"session:{session_id}"


def recent(session: Session) -> list[Said]:
    """The latest messages, oldest first."""
    lines = _current(session)["messages"]
    return [Said(pk, role, text, datetime.fromisoformat(at), extras) for pk, role, text, at, extras in lines]


def state(session: Session) -> dict[str, Any]:
    return _current(session)["state"]


def advance(session: Session, revision: int, message: Message | None, state: dict[str, Any] | None) -> None:
    """Applies one committed change, and renews the TTL."""
    with suppress(RedisError):
        copy = cache.get(key(session.pk))
        if session.status != Session.Status.OPEN:
            drop(session.pk)
        elif copy and copy["revision"] == revision - 1:
            known = message is None or any(line[0] == message.pk for line in copy["messages"])
            messages = copy["messages"] if message is None or known else [*copy["messages"], _line(message)]
            _store(
                session,
                {"revision": revision, "state": state or copy["state"], "messages": messages[-RECENT_MESSAGES:]},
            )
        else:
            _store(session, _read(session, revision))


def drop(session_id: UUID | str) -> None:
    """Raises if Redis is down: an erasure must know."""
    cache.delete(key(session_id))


def _current(session: Session) -> dict[str, Any]:
    with suppress(RedisError):
        if (copy := cache.get(key(session.pk))) and copy["revision"] == session.revision:
            return copy
    return _read(session, session.revision)


def _read(session: Session, revision: int) -> dict[str, Any]:
    latest = (
        Message.objects.filter(session=session)
        .only("role", "text", "sent_at", "extras")
        .order_by("-id")[:RECENT_MESSAGES]
    )
    data = SessionState.objects.filter(session=session).values_list("data", flat=True).first()
    return {"revision": revision, "state": data or {}, "messages": [_line(message) for message in reversed(latest)]}


def _line(message: Message) -> list[Any]:
    return [message.pk, message.role, message.text, message.sent_at.isoformat(), message.extras]


def _store(session: Session, copy: dict[str, Any]) -> None:
    cache.set(key(session.pk), copy, settings.SESSION_IDLE_MINUTES * 60)
