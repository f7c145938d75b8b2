"""The base classes of every Celery task, and how work is asked for."""

import logging
import time
import uuid
from datetime import timedelta
from functools import partial
from typing import Any

from celery import Task, current_app
from django.db import close_old_connections, transaction
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from jobs import runner
from jobs.models import Job

BROKER_REST_SECONDS = 3
logger = logging.getLogger(__name__)
_broker_failed_at = float("-inf")


class TaskFailed(Exception):
    """What Celery sees of a failure. The real exception's text may quote a customer."""


class PeriodicTask(Task):
    """On the schedule in config/celery.py. Runs can overlap, so it is idempotent or only enqueues jobs."""

    typing = False

    def __call__(self, *args: Any) -> None:
        try:
            return self.work(*args)
        except TaskFailed:
            raise
        except Exception as error:
            logger.exception("%s failed", self.name)
            failure = type(error).__name__
        finally:
            if not (self.request.called_directly or self.request.is_eager):
                close_old_connections()
        raise TaskFailed(failure)

    def work(self, *args: Any) -> None:
        self.run(*args)


class JobTask(PeriodicTask):
    """An idempotent function that brings one thing, named by an id, up to date. Celery carries its row's id."""

    max_attempts = 6

    def enqueue(self, ref: object = "", *, customer_id: int | None = None, delay: float = 0) -> None:
        enqueue(self.name, ref, customer_id=customer_id, delay=delay)

    def work(self, *args: Any) -> None:
        if self.run_job(*args) is runner.Result.FAILED:
            raise TaskFailed("It will be retried or parked; see the job's row.")

    def run_job(self, job_id: int) -> runner.Result:
        result = runner.run(job_id, self.run, self.max_attempts)
        if result is runner.Result.ASKED_AGAIN:
            send(self.name, job_id)
        return result


def enqueue(name: str, ref: object = "", *, customer_id: int | None = None, delay: float = 0) -> None:
    """Requests for one `ref` merge into one row; one made while it runs makes it run again."""
    due_at = timezone.now() + timedelta(seconds=delay)
    row = Job(kind=name, ref=str(ref), customer_id=customer_id, request=uuid.uuid4(), due_at=due_at)
    Job.objects.bulk_create(
        [row],
        update_conflicts=True,
        unique_fields=["kind", "ref"],
        update_fields=["request", "due_at", "attempts", "parked"],
    )
    if not delay:
        transaction.on_commit(partial(send, name, row.pk))


def run_here(row: Job) -> None:
    """Runs a job in this process, without a worker."""
    current_app.tasks[row.kind].run_job(row.pk)


def send(kind: str, job_id: int) -> None:
    """Wakes a worker. If the broker is down the row stays, and the sweep sends it later."""
    global _broker_failed_at
    if time.monotonic() - _broker_failed_at < BROKER_REST_SECONDS:
        return
    try:
        with current_app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            current_app.send_task(kind, (job_id,), producer=producer, retry=False, ignore_result=True)
    except (OperationalError, RedisError, OSError):
        _broker_failed_at = time.monotonic()
        logger.warning("The broker is unreachable; background work waits in the database")


def retry(job_ids: list[int]) -> int:
    """Gives parked jobs a fresh start."""
    return Job.objects.filter(pk__in=job_ids, parked=True).update(parked=False, attempts=0, due_at=timezone.now())
