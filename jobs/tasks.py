from datetime import timedelta

from celery import shared_task
from django.core.cache import cache
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from jobs.models import Job
from jobs.queue import PeriodicTask, send

RESEND_AFTER = timedelta(seconds=10)
BATCH = 500
PULSE_KEY = "worker:pulse"


@shared_task(base=PeriodicTask)
def sweep() -> None:
    """Sends what the broker lost, what a dead worker held, and what has come due."""
    now = timezone.now()
    missed = Job.objects.claimable().filter(Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER))
    rows = []
    if missed.exists():
        with transaction.atomic():  # waiting for a row that a request has locked could deadlock with that request
            rows = list(missed.select_for_update(skip_locked=True).order_by("due_at").values_list("kind", "pk")[:BATCH])
            Job.objects.filter(pk__in=[pk for _, pk in rows]).update(sent_at=now)
    for kind, pk in rows:
        send(kind, pk)
    cache.set(PULSE_KEY, now.isoformat(), 30)
