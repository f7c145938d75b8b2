"""What happens to a request before it reaches its view."""

import asyncio
import json
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from django.db import OperationalError

from config import admission
from config.bodies import with_whole_bodies
from language import waiting

CHUNKED = [(b"transfer-encoding", b"chunked")]


async def settled():
    for _ in range(20):
        await asyncio.sleep(0)


class Crowd:
    """Numbered requests, each of which runs until it is told to end."""

    def __init__(self, size, waits=()):
        self.started, self.waits, self.ends = [], waits, [asyncio.Event() for _ in range(size)]
        self.gate = admission.Admission(self.view)
        self.tasks = [asyncio.create_task(self.gate({"path": number}, None, None)) for number in range(size)]

    async def view(self, scope, receive, send):
        self.started.append(scope["path"])
        if scope["path"] in self.waits:
            waiting.make_way()
        if scope["path"] != "/healthz":
            await self.ends[scope["path"]].wait()


@pytest.fixture
def two_places(monkeypatch):
    monkeypatch.setattr(admission, "PLACES", 2)
    monkeypatch.setattr(admission, "STANDSTILL_SECONDS", 600)


def test_requests_start_in_order_and_neither_a_waiting_one_nor_the_health_check_takes_a_place(two_places):
    async def scene():
        crowd = Crowd(7, waits={0, 1})
        await settled()
        await crowd.gate({"path": "/healthz"}, None, None)
        assert crowd.started == [0, 1, 2, 3, "/healthz"]
        for number in (0, 1, 3):
            crowd.ends[number].set()
        await settled()
        assert crowd.started[5:] == [4]

    asyncio.run(scene())


def test_requests_that_hang_do_not_stop_the_rest(two_places, monkeypatch):
    monkeypatch.setattr(admission, "STANDSTILL_SECONDS", 0.01)

    async def scene():
        crowd = Crowd(7)
        crowd.ends[6].set()
        await asyncio.wait_for(crowd.tasks[6], 60)
        assert crowd.started == list(range(7))

    asyncio.run(scene())


def test_only_urgent_work_in_the_same_process_starts_before_waiting_requests(two_places):
    def task_from(queue):
        return SimpleNamespace(request=SimpleNamespace(delivery_info={"routing_key": queue}))

    async def scene():
        crowd = Crowd(3)
        await settled()
        bulk = asyncio.create_task(asyncio.to_thread(crowd.gate.hold_back, task_from("bulk")))
        await asyncio.to_thread(crowd.gate.hold_back, task_from("urgent"))
        crowd.ends[0].set()
        await asyncio.sleep(0.1)
        assert (crowd.started, bulk.done()) == ([0, 1, 2], False)
        crowd.ends[1].set()
        await asyncio.wait_for(bulk, 60)

    asyncio.run(scene())


def upload(pieces, pause=0.0):
    """Returns the length and body that the view got, and the status of any refusal."""
    got, sent = [], []

    async def receive():
        await asyncio.sleep(pause)
        if (piece := next(pieces)) is None:
            return {"type": "http.disconnect"}
        return {"type": "http.request", "body": piece, "more_body": bool(piece)}

    async def view(scope, receive, send):
        events = [await receive()]
        while events[-1]["more_body"]:
            events.append(await receive())
        got.extend([int(dict(scope["headers"])[b"content-length"]), b"".join(each["body"] for each in events)])

    async def send(event):
        sent.append(event)

    asyncio.run(with_whole_bodies(view)({"headers": CHUNKED}, receive, send))
    return got, sent and sent[0]["status"]


def test_a_large_body_arrives_whole_and_half_a_body_never_does():
    assert upload(iter([b"a" * 2**20, b"b" * 2**20, b"c", b""])) == (
        [2**21 + 1, b"a" * 2**20 + b"b" * 2**20 + b"c"],
        [],
    )
    assert upload(iter([b"half", None])) == ([], [])


@pytest.mark.parametrize("pause", [600, 0.02], ids=["silence", "a trickle"])
def test_a_stalled_body_is_timed_out(settings, pause):
    settings.REQUEST_SILENCE_SECONDS = 0.1
    assert upload(iter(lambda: b"x", None), pause) == ([], 408)


def test_a_chunked_body_is_read_up_to_the_limit_beside_stalled_uploads(server):
    visitor = server.visitor()
    headers = {"Authorization": f"Bearer {visitor.token}", "Content-Type": "application/json"}
    path, body = (
        f"/api/v1/sessions/{visitor.session}/messages",
        json.dumps({"text": "hello", "client_id": "1"}).encode(),
    )
    head = "".join(f"{name}: {value}\r\n" for name, value in (headers | {"Content-Length": 99}).items())
    with ExitStack() as stalled:
        for _ in range(210):
            line = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            line.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{head}\r\n{{".encode())
        answer = server.http.post(path, headers=headers, content=iter([body[:5], body[5:]]))
    assert answer.json()["message"]["text"] == "hello"
    assert server.http.post(path, headers=headers, content=iter([b" " * 2**20] * 11)).status_code == 413


def test_a_page_answers_503_while_the_database_is_away(staff, monkeypatch):
    def fail(*_):
        raise OperationalError

    signed_in = staff("support")
    monkeypatch.setattr("django.db.backends.utils.CursorWrapper.execute", fail)
    status = signed_in.get("/admin/").status_code
    monkeypatch.undo()
    assert status == 503
