from celery import shared_task

from jobs.queue import JobTask, PeriodicTask
from privacy import erasure, retention  # noqa: F401 (importing `erasure` declares its jobs)


@shared_task(base=JobTask, name="privacy.retain")
def enforce_retention(_ref: str) -> None:
    retention.enforce()


@shared_task(base=PeriodicTask)
def schedule_retention() -> None:
    enforce_retention.enqueue()
