"""Memory's background work: extract memories, check them for conflicts, migrate a session, and let memories decay.

Each task takes an id, and does no harm when run twice. The `name` is what a queued job is stored under.
"""

from celery import shared_task
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from jobs.models import Job
from jobs.queue import JobTask, PeriodicTask
from memory import conflicts, decay, learning, promises, summaries
from memory.models import MemoryCandidate, MemoryProgress
from memory.recall.tasks import index_customer
from sessions_app.models import Session


def after_turn(customer_id: int) -> None:
    """All that a turn asks of the worker. The rest follows from this one job."""
    extract_memories.enqueue(customer_id, customer_id=customer_id)


@shared_task(base=JobTask, name="memory.learn")
def extract_memories(ref: str) -> None:
    """Reads a customer's new messages for what they state, and staff's for what they undertake."""
    customer_id = int(ref)
    if learning.extract(customer_id):  # a long import takes turns with other work
        extract_memories.enqueue(customer_id, customer_id=customer_id)
        return
    if conflicts.are_due(customer_id):
        check_conflicts.enqueue(customer_id, customer_id=customer_id)
    promises.read_new(customer_id)
    _schedule_migrations(customer_id)
    index_customer.run(ref)


@shared_task(base=JobTask, name="memory.ask_model", max_attempts=10)
def extract_with_model(message_id: str) -> None:
    """A configured LLM reads one message too. Its attempts span about three hours of an outage."""
    learning.extract_with_model(int(message_id))


@shared_task(base=JobTask, name="memory.check_conflicts")
def check_conflicts(customer_id: str) -> None:
    """Each extracted statement repeats, replaces or contradicts a memory, or is new, or waits for review."""
    conflicts.check(int(customer_id))


@shared_task(base=JobTask, name="memory.migrate")
def migrate_session(session_id: str) -> None:
    """Moves a chat into long-term memory: its summary is written, and wishes "for this order" end with it."""
    if (session := Session.objects.filter(pk=session_id).first()) is None:
        return
    if session.imported:  # it is asked for again whenever more of it has been read
        conflicts.check(session.customer_id)
    else:
        learning.catch_up(session.customer_id)
    summaries.summarise(session)
    if session.status != Session.Status.OPEN:
        decay.end_wishes(session)


@shared_task(base=JobTask, name="memory.decay")
def decay_memories(customer_id: str) -> None:
    """What has expired or faded goes, and plans whose day has come take effect."""
    decay.run(int(customer_id))


@shared_task(base=PeriodicTask)
def decay_daily() -> None:
    decay_memories.enqueue_for_customers(MemoryProgress.objects.values_list("pk", flat=True))


@shared_task(base=PeriodicTask)
def settle_what_is_due() -> None:
    now = timezone.now()
    due = Q(expires_at__lte=now) | Q(reason=MemoryCandidate.Reason.PLANNED, valid_from__lte=now)
    for customer_id in set(MemoryCandidate.objects.filter(due, rejected=False).values_list("customer", flat=True)):
        decay_memories.enqueue(customer_id, customer_id=customer_id)


def _schedule_migrations(customer_id: int) -> None:
    """An open chat is summarised after so many turns or so many minutes, whichever comes first."""
    for session_id, turns in summaries.turns_behind(customer_id).items():
        if turns >= settings.MEMORY_SUMMARY_TURNS:
            migrate_session.enqueue(session_id, customer_id=customer_id)
        elif not Job.objects.filter(kind=migrate_session.name, ref=str(session_id)).exists():
            migrate_session.enqueue(session_id, customer_id=customer_id, delay=settings.MEMORY_SUMMARY_MINUTES * 60)
