from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from chat.conversation import answer_pending
from jobs.models import Job
from jobs.queue import JobTask, PeriodicTask
from sessions_app import lease
from sessions_app.models import Message, Session


@shared_task(base=JobTask, name="chat.resume")
def resume(session_id: str) -> None:
    if session := Session.objects.select_related("customer").filter(pk=session_id).first():
        answer_pending(session)


@shared_task(base=PeriodicTask)
def find_abandoned_turns() -> None:
    """A message that waits while nobody holds its session's lease was cut off by a crash."""
    waiting = Message.objects.filter(pending=True, created_at__lt=timezone.now() - timedelta(seconds=3))
    for session_id, customer_id in lease.free().filter(pk__in=waiting.values("session")).values_list("pk", "customer"):
        if not Job.objects.filter(kind=resume.name, ref=str(session_id)).exists():
            resume.enqueue(session_id, customer_id=customer_id)
