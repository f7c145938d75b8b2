"""Declaring background work, and asking for it."""

import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from celery import current_app, shared_task
from celery.schedules import crontab
from django.db import close_old_connections, transaction
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from jobs import runner
from jobs.models import Job

BROKER_REST_SECONDS = 3
SCHEDULE: dict[str, dict[str, Any]] = {}
KINDS: dict[str, "JobKind"] = {}
logger = logging.getLogger(__name__)
_broker_failed_at = float("-inf")


@dataclass(frozen=True)
class JobKind:
    name: str
    handler: Callable[[str], object]
    max_attempts: int

    def __call__(self, ref: object) -> None:
        self.handler(str(ref))

    def enqueue(self, ref: object = "", *, customer_id: int | None = None, delay: float = 0) -> None:
        """Requests for one `ref` merge into one row; one made while it runs makes it run again."""
        due_at = timezone.now() + timedelta(seconds=delay)
        row = Job(kind=self.name, ref=str(ref), customer_id=customer_id, request=uuid.uuid4(), due_at=due_at)
        Job.objects.bulk_create(
            [row],
            update_conflicts=True,
            unique_fields=["kind", "ref"],
            update_fields=["request", "due_at", "attempts", "parked"],
        )
        if not delay:
            transaction.on_commit(partial(send, self.name, row.pk))

    def run(self, job_id: int) -> None:
        if runner.run(job_id, self.handler, self.max_attempts) is runner.Result.ASKED_AGAIN:
            send(self.name, job_id)


def job(name: str, *, max_attempts: int = 6) -> Callable[[Callable[[str], object]], JobKind]:
    """Makes a Celery task of an idempotent function that brings one thing, named by an id, up to date."""

    def declare(handler: Callable[[str], object]) -> JobKind:
        KINDS[name] = kind = JobKind(name, handler, max_attempts)
        _declare_task(name, kind.run)
        return kind

    return declare


def periodic(when: float | crontab) -> Callable[[Callable[[], Any]], Callable[[], Any]]:
    """Runs a function on the schedule. Runs can overlap, so it is idempotent or only enqueues jobs."""

    def declare(function: Callable[[], Any]) -> Callable[[], Any]:
        name = f"{function.__module__}.{function.__name__}"
        options = {} if isinstance(when, crontab) else {"expires": max(when * 2, 30)}
        SCHEDULE[name] = {"task": name, "schedule": when, "options": options}
        _declare_task(name, function)
        return function

    return declare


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


def _declare_task(name: str, function: Callable[..., object]) -> None:
    def task(*args: int) -> None:
        try:
            function(*args)
        except Exception:  # Celery would log the exception's text, which may quote a customer
            logger.exception("%s failed", name)
        finally:
            close_old_connections()

    shared_task(name=name, typing=False)(task)
