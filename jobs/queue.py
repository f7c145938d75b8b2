"""The base classes of every Celery task, and how work is asked for."""

import logging
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import Any

from celery import Task, current_app
from django.db import close_old_connections, transaction
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from jobs import redis_client, runner
from jobs.models import Job, Queue

BROKER_REST_SECONDS = 3
ROWS_AT_ONCE = 500
logger = logging.getLogger(__name__)
_broker_failed_at = float("-inf")
_in_bulk = ContextVar("in_bulk", default=False)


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
        with in_bulk(queue_for(self.name) == Queue.BULK):
            self.run(*args)


class JobTask(PeriodicTask):
    """An idempotent function that brings one thing, named by an id, up to date. Celery carries its row's id."""

    max_attempts = 6

    def enqueue(self, ref: object = "", *, customer_id: int | None = None, delay: float = 0) -> None:
        enqueue(self.name, ref, customer_id=customer_id, delay=delay)

    def enqueue_for_customers(self, customer_ids: Iterable[int]) -> None:
        """One bulk job for each, with the customer's id as its `ref`. The sweep hands them out a few at a time."""
        ids, now, queue = iter(customer_ids), timezone.now(), queue_for(self.name, bulk=True)
        while some := list(islice(ids, ROWS_AT_ONCE)):
            Job.objects.bulk_create(
                [
                    Job(kind=self.name, ref=str(pk), customer_id=pk, queue=queue, request=uuid.uuid4(), due_at=now)
                    for pk in sorted(set(some))
                ],
                update_conflicts=True,
                unique_fields=["kind", "ref"],
                update_fields=["request", "due_at", "attempts", "parked"],
            )

    def work(self, *args: Any) -> None:
        if self.run_job(*args) is runner.Result.FAILED:
            raise TaskFailed("It will be retried or parked; see the job's row.")

    def run_job(self, job_id: int) -> runner.Result:
        result = runner.run(job_id, self._handle, self.max_attempts)
        if result is runner.Result.ASKED_AGAIN and (row := Job.objects.due().filter(pk=job_id).first()):
            send(row)
        return result

    def _handle(self, row: Job) -> None:
        with in_bulk(row.queue == Queue.BULK):
            self.run(row.ref)


@contextmanager
def in_bulk(bulk: bool = True) -> Iterator[None]:
    """Work that is asked for inside this block goes to the bulk queue, unless it is urgent."""
    token = _in_bulk.set(bulk)
    try:
        yield
    finally:
        _in_bulk.reset(token)


def queue_for(name: str, *, bulk: bool = False) -> str:
    """By the table in config/celery.py."""
    routed = current_app.amqp.router.route({}, name)["queue"].name
    return Queue.BULK.value if bulk and routed == Queue.ORDINARY else routed


def enqueue(name: str, ref: object = "", *, customer_id: int | None = None, delay: float = 0) -> None:
    """Requests for one `ref` merge into one row; one made while it runs makes it run again."""
    now = timezone.now()
    row = Job(
        kind=name,
        ref=str(ref),
        customer_id=customer_id,
        queue=queue_for(name, bulk=_in_bulk.get()),
        request=uuid.uuid4(),
        due_at=now + timedelta(seconds=delay),
        sent_at=None if delay else now,
    )
    Job.objects.bulk_create(
        [row],
        update_conflicts=True,
        unique_fields=["kind", "ref"],
        update_fields=["queue", "request", "due_at", "sent_at", "attempts", "parked"],
    )
    if not delay:
        transaction.on_commit(partial(send, row))


def run_here(row: Job) -> None:
    """Runs a job in this process, without a worker."""
    current_app.tasks[row.kind].run_job(row.pk)


def send(row: Job) -> None:
    """Wakes a worker. If the broker is down the row stays, and the sweep sends it later."""
    global _broker_failed_at
    if redis_client.skipped() or time.monotonic() - _broker_failed_at < BROKER_REST_SECONDS:
        return
    try:
        with current_app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            current_app.send_task(
                row.kind, (row.pk,), queue=row.queue, producer=producer, retry=False, ignore_result=True
            )
    except (OperationalError, RedisError, OSError):
        _broker_failed_at = time.monotonic()
        logger.warning("The broker is unreachable; background work waits in the database")


def retry(job_ids: list[int]) -> int:
    """Gives parked jobs a fresh start."""
    return Job.objects.filter(pk__in=job_ids, parked=True).update(parked=False, attempts=0, due_at=timezone.now())
