from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from config.celery import SCHEDULE, app
from jobs import leases, queue, tasks
from jobs.errors import Obsolete, Permanent
from jobs.models import Job
from tests.live import wait_for

pytestmark = pytest.mark.django_db


def failing(error):
    def handler(ref):
        raise error

    return handler


def test_requests_for_one_thing_merge_and_a_second_delivery_does_nothing(declare):
    runs = []
    kind = declare(runs.append)
    kind.enqueue(7)
    kind.enqueue(7)
    row = Job.objects.get()
    kind(row.pk)
    kind(row.pk)
    assert runs == ["7"]
    assert not Job.objects.exists()


def test_a_request_made_while_it_runs_makes_it_run_again(declare, settle):
    runs = []

    def handler(ref):
        runs.append(ref)
        if len(runs) == 1:
            kind.enqueue(ref)

    kind = declare(handler)
    kind.enqueue(1)
    settle()
    assert runs == ["1", "1"]


def test_work_is_rolled_back_with_the_transaction_that_asked_for_it(declare):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        declare(print).enqueue(1)
        raise ZeroDivisionError
    assert not Job.objects.exists()


def test_a_job_that_always_fails_is_parked_without_its_message_and_can_be_retried(declare, settle, client):
    declare(failing(ValueError("I live in Porto"))).enqueue(1)
    for _ in range(3):
        assert not Job.objects.get().parked
        Job.objects.update(due_at=timezone.now())
        settle(failures=True)
    row = Job.objects.get()
    assert (row.parked, row.error) == (True, "ValueError")
    assert client.get("/healthz").json().items() >= {"backlog": 0, "parked": 1}.items()

    declare(str)
    queue.retry([row.pk])
    assert client.get("/healthz").json().items() >= {"backlog": 1, "parked": 0}.items()
    settle()
    assert not Job.objects.exists()


@pytest.mark.parametrize(("error", "left"), [(Permanent("No use."), [(True, "No use.")]), (Obsolete(), [])])
def test_an_error_can_say_that_retrying_is_pointless(declare, settle, error, left):
    declare(failing(error)).enqueue(1)
    settle(failures=True)
    assert list(Job.objects.values_list("parked", "error")) == left


def test_a_job_that_keeps_killing_its_worker_is_parked(declare, settle):
    runs = []
    declare(runs.append).enqueue(1)
    Job.objects.update(attempts=3)
    settle(failures=True)
    assert Job.objects.get().parked
    assert runs == []


def test_the_sweep_sends_what_was_missed_or_held_by_a_dead_worker(declare, monkeypatch):
    kind, sent, now = declare(print), [], timezone.now()
    monkeypatch.setattr(tasks, "send", lambda row: sent.append(row.ref))
    for ref in ("missed", "dead", "running"):
        kind.enqueue(ref)
    kind.enqueue("later", delay=60)
    Job.objects.filter(ref="dead").update(leased_until=now - timedelta(seconds=1))
    Job.objects.filter(ref="running").update(leased_until=now + timedelta(seconds=60))
    tasks.sweep()
    tasks.sweep()
    assert sorted(sent) == ["dead", "missed"]


def test_celery_sees_a_failure_without_its_text(declare):
    kind = declare(failing(ValueError("I live in Porto")))
    kind.enqueue(1)
    result = kind.apply([Job.objects.get().pk])
    assert result.state == "FAILURE"
    assert "Porto" not in result.traceback


def test_the_schedule_names_every_periodic_task():
    periodic = {name for name, task in app.tasks.items() if type(task).__base__ is queue.PeriodicTask}
    assert periodic == set(SCHEDULE)


def test_a_lease_is_renewed_while_its_job_runs(transactional_db, declare, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0.4)
    ends = set()

    def handler(ref):
        wait_for(lambda: ends.add(Job.objects.get().leased_until) or len(ends) > 2)

    declare(handler).enqueue(1)
    queue.run_here(Job.objects.get())
    assert (len(ends), Job.objects.exists()) == (3, False)
