from datetime import datetime, timedelta

from celery import shared_task
from django.core.cache import cache
from django.db import transaction
from django.utils import timezone

from jobs.models import Job, Queue
from jobs.queue import PeriodicTask, send

FIRST_RESEND = timedelta(seconds=4)
SLOWEST_RESEND = timedelta(seconds=60)
HEAD = 200  # only this many at the front of a queue are sent, so a long backlog stays in the database
PULSE_KEY = "worker:pulse"
PULSE_SECONDS = 20


@shared_task(base=PeriodicTask)
def sweep() -> None:
    """Sends what has come due, what a dead worker held, and what the broker may have lost."""
    now = timezone.now()
    restarted = not worker_is_alive()  # the pulse is lost with whatever the broker or the worker held
    cache.set(PULSE_KEY, now.isoformat(), PULSE_SECONDS)
    for queue in set(Job.objects.claimable().values_list("queue", flat=True).distinct()):
        head = Job.objects.claimable().filter(queue=queue).order_by("due_at", "pk")[:HEAD]
        if missed := [row.pk for row in head if restarted or _is_overdue(row, now)]:
            _send(missed, now)


def worker_is_alive() -> bool:
    return cache.get(PULSE_KEY) is not None


def _is_overdue(row: Job, now: datetime) -> bool:
    """Each re-send waits as long again as the job had waited, since its message is probably just queueing."""
    if row.sent_at is None:
        return True
    longest = FIRST_RESEND if row.queue == Queue.URGENT else SLOWEST_RESEND
    return now - row.sent_at >= min(max(row.sent_at - row.due_at, FIRST_RESEND), longest)


def _send(ids: list[int], now: datetime) -> None:
    with transaction.atomic():  # waiting for a row that a request has locked could deadlock with that request
        rows = list(Job.objects.claimable().filter(pk__in=ids).select_for_update(skip_locked=True).order_by("due_at"))
        Job.objects.filter(pk__in=[row.pk for row in rows]).update(sent_at=now)
    for row in rows:
        send(row)
