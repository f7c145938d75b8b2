from celery.schedules import crontab

from jobs.queue import job, periodic
from privacy import erasure, retention  # noqa: F401 (importing `erasure` declares its jobs)


@job("privacy.retain")
def enforce_retention(_ref: str) -> None:
    retention.enforce()


@periodic(crontab(minute="17"))
def schedule_retention() -> None:
    enforce_retention.enqueue()
