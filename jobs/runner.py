"""Runs one pending-work row: claim it, do it, then delete, postpone or park it."""

import enum
import logging
import uuid
from collections.abc import Callable
from datetime import timedelta

from django.db import close_old_connections, connection
from django.db.models import F
from django.utils import timezone

from jobs.errors import Obsolete, Permanent
from jobs.leases import lease_end, renewing
from jobs.models import Job

LONGEST_WAIT_SECONDS = 3600
logger = logging.getLogger(__name__)


class Result(enum.Enum):
    NOT_CLAIMED = enum.auto()
    DONE = enum.auto()
    ASKED_AGAIN = enum.auto()
    FAILED = enum.auto()


def run(job_id: int, handler: Callable[[Job], object], max_attempts: int) -> Result:
    runner = uuid.uuid4()
    mine = Job.objects.filter(pk=job_id, runner=runner)
    claim = Job.objects.claimable().filter(pk=job_id)
    if not claim.update(runner=runner, leased_until=lease_end(), sent_at=None, attempts=F("attempts") + 1):
        return Result.NOT_CLAIMED
    if (row := mine.first()) is None:
        return Result.NOT_CLAIMED
    try:
        if row.attempts > max_attempts:
            raise Permanent("Its worker died on every attempt.")
        with renewing(mine):
            handler(row)
    except Obsolete:
        pass
    except Exception as error:
        logger.exception("Job %s failed on attempt %s", row.kind, row.attempts)
        _postpone_or_park(row, error, max_attempts)
        return Result.FAILED
    if mine.filter(request=row.request).delete()[0]:
        return Result.DONE
    mine.update(runner=None, leased_until=None, sent_at=None)
    return Result.ASKED_AGAIN


def _postpone_or_park(row: Job, error: Exception, max_attempts: int) -> None:
    if not connection.in_atomic_block:
        close_old_connections()  # the failure may have been the connection's
    permanent = isinstance(error, Permanent)
    Job.objects.filter(pk=row.pk, runner=row.runner).update(
        runner=None,
        leased_until=None,
        sent_at=None,
        parked=permanent or row.attempts >= max_attempts,
        due_at=timezone.now() + timedelta(seconds=min(3 ** (row.attempts - 1), LONGEST_WAIT_SECONDS)),
        error=(str(error) if permanent else type(error).__name__)[:200],
    )
