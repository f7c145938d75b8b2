"""Faults under traffic, on a PostgreSQL and a Redis of their own, with two web processes and two workers."""

import os
import signal
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
import redis
from celery import Celery

from config.services import Services
from tests.faults.traffic import Traffic, undisturbed_memories
from tests.live import Server, kill, wait_for


@pytest.fixture(scope="module")
def services():
    with tempfile.TemporaryDirectory(prefix="regulars-faults-") as folder, Services(Path(folder)) as running:
        yield running


@pytest.fixture(scope="module")
def site(services, tmp_path_factory):
    urls = {"DATABASE_URL": services.database_url, "REDIS_URL": services.redis_url}
    first = Server(tmp_path_factory.mktemp("first"), demo=False, **urls)
    first.second = Server(tmp_path_factory.mktemp("second"), demo=False, DATA_DIR=first.env["DATA_DIR"], **urls)
    try:
        first.start()
        first.second.start()
        first.undisturbed = undisturbed_memories(first)
        yield first
    finally:
        first.stop()
        first.second.stop()


def broker_url(services):
    return f"{services.redis_url[:-1]}1"


def survives(site, fault):
    traffic = Traffic(site, [site, site.second]).through(fault)
    traffic.assert_nothing_lost(site.undisturbed)
    return traffic


def test_two_web_processes_and_two_workers_serve_one_conversation(site, services):
    assert survives(site, lambda traffic: None).errors == []
    visitor = site.visitor()
    visitor.say("hello")
    assert 1700 < redis.Redis.from_url(services.redis_url).ttl(f"session:{visitor.session}") <= 1800


def test_a_web_process_is_killed(site):
    def fault(traffic):
        kill(site.web)
        traffic.wait_for_an_error()
        site.start_web()

    survives(site, fault)


def test_a_worker_is_killed_in_mid_task(site, services):
    def fault(traffic):
        with psycopg.connect(services.database_url) as blocker:
            blocker.execute("LOCK TABLE user_memory IN EXCLUSIVE MODE")  # holds a job still, so that it is surely hit
            traffic.fault_began.set()
            body = {"external_id": "1", "role": "customer", "text": "I live in Hull", "sent_at": "2024-01-01T00:00Z"}
            site.call("POST", "/customers/held/history", body={"sessions": [{"external_id": "1", "messages": [body]}]})
            wait_for(lambda: site.query("SELECT 1 FROM jobs_job WHERE kind = 'memory.learn' AND runner IS NOT NULL"))
            for server in (site, site.second):
                kill(server.workers.pop())
        site.start_worker()

    survives(site, fault)
    assert [row["value"] for row in site.call("GET", "/customers/held/memories")["results"]] == ["Hull"]


def test_redis_is_stopped_and_comes_back_empty(site, services):
    def fault(traffic):
        services.stop("redis-server")
        try:
            traffic.wait_for_the_end()
            hasty = site.visitor()
            codes = [site.request("POST", "/sessions", hasty.token, {}).status_code for _ in range(61)]
            assert codes[0] == 201
            assert codes[-1] == 429
        finally:
            services.start_redis()

    assert survives(site, fault).errors == []


def test_a_worker_with_tasks_in_hand_when_redis_stops_takes_more_afterwards(site, services):
    with psycopg.connect(services.database_url) as blocker, redis.Redis.from_url(broker_url(services)) as broker:
        blocker.execute("LOCK TABLE jobs_job")  # the workers' threads stall, so tasks pile up unacknowledged
        with Celery(broker=broker_url(services), set_as_current=False) as celery:
            for _ in range(100):
                celery.send_task("memory.learn", (0,))
        wait_for(lambda: broker.hlen("unacked") >= 12 * len(site.workers + site.second.workers))
        services.stop("redis-server")
    try:
        time.sleep(2)  # their acknowledgements fail meanwhile
    finally:
        services.start_redis()
    visitor = site.visitor()
    visitor.say("I live in Hull")
    assert "Hull" in visitor.memories().values()


def test_redis_is_flushed(site, services):
    assert survives(site, lambda traffic: redis.Redis.from_url(services.redis_url).flushall()).errors == []


def test_tasks_are_delivered_again_and_backwards(site, services):
    def fault(traffic):
        traffic.fault_began.set()
        with Celery(broker=broker_url(services), set_as_current=False) as celery:
            for _ in range(30):
                for kind, pk in site.query("SELECT kind, id FROM jobs_job ORDER BY id DESC") * 2:
                    celery.send_task(kind, (pk,))

    survives(site, fault)


def test_postgresql_is_restarted(site, services):
    def fault(traffic):
        services.stop("postgres")
        try:
            traffic.wait_for_an_error()
        finally:
            services.start_postgres()

    assert all("database is unavailable" in error for error in survives(site, fault).errors)


@contextmanager
def frozen(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    process.send_signal(signal.SIGSTOP)
    pids = [int(pid) for pid in children.read_text().split()]
    try:
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in [*pids, process.pid]:
            os.kill(pid, signal.SIGCONT)


def test_a_frozen_redis_is_skipped_after_its_first_timeout(site, services):
    def fault(traffic):
        with frozen(services.running["redis-server"]):
            traffic.wait_for_the_end()
            assert site.http.get("/healthz").json()["worker"] == "redis unavailable"
            assert site.log.read_text()[before:].count("is skipped until") in range(1, 2 + len(site.workers))

    before = len(site.log.read_text())
    assert survives(site, fault).errors == []
    wait_for(lambda: site.http.get("/healthz").json()["worker"] == "ok")


def test_a_frozen_postgresql_gives_503(site, services):
    def fault(traffic):
        with frozen(services.running["postgres"]):
            traffic.fault_began.set()
            assert site.http.get("/healthz").status_code == 503
            traffic.wait_for_an_error()

    assert all("database is unavailable" in error for error in survives(site, fault).errors)
