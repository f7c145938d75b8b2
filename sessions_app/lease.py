"""Turns of one session run one at a time, behind a lease in the database."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q, QuerySet
from django.utils import timezone

from jobs.leases import lease_end, renewing
from sessions_app.models import Session

GIVEN_UP = {"runner": None, "leased_until": None}


def free() -> QuerySet[Session]:
    return Session.objects.filter(Q(leased_until=None) | Q(leased_until__lt=timezone.now()))


def take(session: Session) -> uuid.UUID | None:
    """The value of `Session.runner` while the lease is ours, or None if somebody else holds it."""
    runner = uuid.uuid4()
    if not free().filter(pk=session.pk).update(runner=runner, leased_until=lease_end()):
        return None
    session.runner = runner
    return runner


@contextmanager
def holding(session: Session, runner: uuid.UUID) -> Iterator[None]:
    """Renews the lease, and at the end gives it up, unless the session was saved with `GIVEN_UP` meanwhile."""
    mine, released = Session.objects.filter(pk=session.pk, runner=runner), False
    try:
        with renewing(mine):
            yield
        released = session.runner is None
    finally:
        if not released:
            mine.update(**GIVEN_UP)
