"""Short leases that their holder keeps renewing, so that a dead process frees its work within seconds."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

LEASE_SECONDS = 10
logger = logging.getLogger(__name__)


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


@contextmanager
def renewing(held: QuerySet[Any]) -> Iterator[None]:
    """Moves `leased_until` forward on these rows until the block ends."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE_SECONDS / 4):
            try:
                held.update(leased_until=lease_end())
            except DatabaseError:
                logger.warning("A lease could not be renewed")
            finally:
                connection.close()

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()
