"""Tells open streams that a session has changed: directly in this process, and through Redis in the others.

A wake-up is only a hint. A stream reads what is new from the database, and a poll finds what was missed.
"""

import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

from django.conf import settings
from django_redis import get_redis_connection
from redis import Redis, RedisError

CHANNEL = "session-wakeups"
Listener = Callable[[str | None], object]

_this_process = uuid.uuid4().hex
_listeners: dict[str, set[Listener]] = {}
_guard = threading.Lock()


def publish(session_id: uuid.UUID | str, *, draft: str | None = None) -> None:
    """`draft` is the masked text so far of a reply that is being written; "" means only that one is on its way."""
    deliver(str(session_id), draft)
    if settings.REDIS_URL:
        with suppress(RedisError):
            get_redis_connection().publish(CHANNEL, json.dumps([_this_process, str(session_id), draft]))


def deliver(session_id: str, draft: str | None = None) -> None:
    with _guard:
        listeners = list(_listeners.get(session_id, ()))
    for listener in listeners:
        listener(draft)


@contextmanager
def listening(session_id: str, listener: Listener) -> Iterator[None]:
    """The listener is called on any thread, and must not block."""
    with _guard:
        if settings.REDIS_URL:
            _subscribe_once()
        _listeners.setdefault(session_id, set()).add(listener)
    try:
        yield
    finally:
        with _guard:
            _listeners[session_id].discard(listener)
            if not _listeners[session_id]:
                del _listeners[session_id]


@cache
def _subscribe_once() -> None:
    threading.Thread(target=_relay, name="wakeups", daemon=True).start()


def _relay() -> None:
    while True:
        with suppress(RedisError), Redis.from_url(settings.REDIS_URL, health_check_interval=15) as client:
            subscription = client.pubsub(ignore_subscribe_messages=True)
            subscription.subscribe(CHANNEL)
            while True:
                if event := subscription.get_message(timeout=5):
                    sender, session_id, draft = json.loads(event["data"])
                    if sender != _this_process:
                        deliver(session_id, draft)
        time.sleep(1)
