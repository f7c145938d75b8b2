import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from config.celery import QUEUES, app
from jobs import queue, tasks
from jobs.models import Job, Queue
from jobs.pool import ThreadsByQueue

pytestmark = pytest.mark.django_db


def queues():
    return dict(Job.objects.values_list("kind", "queue"))


@pytest.fixture
def sent(monkeypatch):
    refs = []
    monkeypatch.setattr(tasks, "send", lambda row: refs.append(row.ref))
    tasks.sweep()
    return refs


def test_the_table_names_real_queues_and_tasks():
    assert set(QUEUES) == set(Queue)
    for pattern in (pattern for names in QUEUES.values() for pattern in names):
        assert pattern in app.tasks or any(name.startswith(pattern[:-1]) for name in app.tasks if "*" in pattern)


def test_work_goes_by_the_table_and_what_an_import_asks_for_is_bulk_unless_urgent():
    names = ["privacy.erase", "not.listed", "context.summarise"]
    for name in names:
        queue.enqueue(name)
    assert queues() == dict(zip(names, ["urgent", "ordinary", "bulk"], strict=True))
    with queue.in_bulk():
        for name in names:
            queue.enqueue(name)
    assert queues() == dict(zip(names, ["urgent", "bulk", "bulk"], strict=True))
    queue.enqueue("not.listed")  # a customer is waiting for it now
    assert queues()["not.listed"] == "ordinary"


def test_what_a_bulk_job_asks_for_is_bulk_too(declare):
    kind = declare(lambda ref: queue.enqueue(f"after.{ref}"))
    kind.enqueue_for_customers([1])
    kind.enqueue(2)
    for row in Job.objects.all():
        queue.run_here(row)
    assert queues() == {"after.1": "bulk", "after.2": "ordinary"}


def test_a_long_backlog_is_handed_out_from_its_front_and_hides_no_other_queue(declare, sent):
    declare(print).enqueue_for_customers(range(1000))
    queue.enqueue("privacy.erase", "erasure")
    Job.objects.update(sent_at=None)
    tasks.sweep()
    assert sorted(sent) == sorted(["erasure", *map(str, range(tasks.HEAD))])


@pytest.mark.parametrize(("name", "times"), [("not.listed", 8), ("privacy.erase", 75)])
def test_resends_back_off_unless_urgent(sent, monkeypatch, name, times):
    began = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: began)
    queue.enqueue(name)
    for seconds in range(4, 301, 4):
        monkeypatch.setattr(timezone, "now", lambda: began + timedelta(seconds=seconds))  # noqa: B023
        tasks.sweep()
    assert len(sent) == times


def test_after_a_restart_everything_is_sent_again_at_once(sent):
    queue.enqueue("not.listed", "lost")
    tasks.sweep()
    assert sent == []
    tasks.cache.clear()
    tasks.sweep()
    assert sent == ["lost"]


def test_an_erasure_and_learning_start_while_bulk_work_and_resumed_turns_hang():
    pool, freed, started = ThreadsByQueue(2), threading.Event(), []

    def run(name, *_):
        started.append(name)
        if name in ("context.summarise", "chat.resume"):
            freed.wait()

    def hand(name):
        request = {"delivery_info": {"routing_key": queue.queue_for(name)}}
        return pool.apply_async(run, (name, "id", request), callback=id)

    pool.start()
    try:
        for name in ["context.summarise", "chat.resume"] * 10:
            hand(name)
        for name in ("privacy.erase", "jobs.tasks.sweep", "not.listed"):
            hand(name).result(60)
        assert started.count("context.summarise") <= 2
    finally:
        freed.set()
        pool.stop()
