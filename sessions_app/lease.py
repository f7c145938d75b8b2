"""Turns of one session run one at a time, behind a lease in the database."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q, QuerySet
from django.utils import timezone

from jobs.leases import lease_end, renewing
from sessions_app.models import Session


def free() -> QuerySet[Session]:
    return Session.objects.filter(Q(leased_until=None) | Q(leased_until__lt=timezone.now()))


@contextmanager
def attempt(session: Session) -> Iterator[uuid.UUID | None]:
    """Yields the value of `Session.runner` while the lease is ours, or None if somebody else holds it."""
    runner = uuid.uuid4()
    if not free().filter(pk=session.pk).update(runner=runner, leased_until=lease_end()):
        yield None
        return
    mine = Session.objects.filter(pk=session.pk, runner=runner)
    try:
        with renewing(mine):
            yield runner
    finally:
        mine.update(runner=None, leased_until=None)
