from celery import shared_task
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from customers import identity
from jobs.queue import JobTask, PeriodicTask
from memory import decay, learning, revisions, store, summaries
from memory.models import MemoryCandidate, MemoryProgress, PastValue, UserMemory
from sessions_app.models import Session


@shared_task(base=JobTask, name="memory.migrate")
def migrate(session_id: str) -> None:
    if (session := Session.objects.filter(pk=session_id).first()) is None:
        return
    learning.catch_up(session.customer_id)
    summaries.summarise(session)
    if session.status != Session.Status.OPEN:
        _drop_wishes(session)


@shared_task(base=JobTask, name="memory.decay")
def decay_memories(customer_id: str) -> None:
    decay.run(int(customer_id))


@shared_task(base=PeriodicTask)
def decay_daily() -> None:
    for customer_id in MemoryProgress.objects.values_list("pk", flat=True):
        decay_memories.enqueue(customer_id, customer_id=customer_id)


@shared_task(base=PeriodicTask)
def settle_what_is_due() -> None:
    now = timezone.now()
    due = Q(expires_at__lte=now) | Q(reason=MemoryCandidate.Reason.PLANNED, valid_from__lte=now)
    for customer_id in set(MemoryCandidate.objects.filter(due, rejected=False).values_list("customer", flat=True)):
        decay_memories.enqueue(customer_id, customer_id=customer_id)


@transaction.atomic
def _drop_wishes(session: Session) -> None:
    """A wish "for this order" ends with its session."""
    identity.lock(session.customer_id)
    for wish in UserMemory.objects.of(session.customer_id).filter(session=session):
        store.retire(wish, PastValue.Reason.EXPIRED, timezone.now())
        revisions.announce(session.customer_id)
