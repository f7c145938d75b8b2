"""Short leases that their holder keeps renewing, so that a dead process frees its work within seconds."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

LEASE_SECONDS = 10
logger = logging.getLogger(__name__)

# The leases that have no renewing thread yet, by the event that ends each. Most end before they need one.
_young: dict[threading.Event, tuple[float, QuerySet[Any]]] = {}


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


@contextmanager
def renewing(held: QuerySet[Any]) -> Iterator[None]:
    """Moves `leased_until` forward on these rows until the block ends."""
    done = threading.Event()
    _young[done] = (time.monotonic(), held)
    _start_watching()
    try:
        yield
    finally:
        _young.pop(done, None)
        done.set()


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="leases", daemon=True).start()


def _watch() -> None:
    """A thread for each lease that lasts, so that a renewal which waits for a locked row delays no other."""
    while True:
        time.sleep(LEASE_SECONDS / 8)
        for done, (since, held) in _young.copy().items():
            if time.monotonic() - since > LEASE_SECONDS / 8:
                _young.pop(done, None)
                threading.Thread(target=_renew, args=[held, done], name="lease", daemon=True).start()


def _renew(held: QuerySet[Any], done: threading.Event) -> None:
    while not done.is_set():
        try:
            held.update(leased_until=lease_end())
        except DatabaseError:
            logger.warning("A lease could not be renewed")
        finally:
            connection.close()
        done.wait(LEASE_SECONDS / 4)
