"""A real server and worker. Beside services, that is PostgreSQL, Redis and a Celery process of its own."""

import json
import queue
import subprocess
import threading

import pytest
import redis

from config.services import find_programs
from tests.live import wait_for
from tests.scripted_llm import says, serving

MARKERS = ["zircon", "xanadu", "id-marked"]
PHONE = "13800001111"
FINDING = {"subject": "self", "attribute": "likes", "value": "Xanadu", "quote": "my heart belongs to Xanadu"}


@pytest.fixture
def extractor():
    """A model that holds each extraction about a heart, until the event that it puts in `held` is set."""
    with serving() as llm:
        llm.held, usual = queue.Queue(), llm.answer_to

        def answer_to(request):
            prompt, text = request["messages"][0]["content"], request["messages"][-1]["content"]
            if "tools" in request or "memories" not in prompt or "my heart" not in text:
                return usual(request)
            llm.held.put(release := threading.Event())
            release.wait(90)
            return says(json.dumps({"memories": [FINDING]}))

        llm.answer_to = answer_to
        yield llm


def places(server):
    """Everything that the running product has stored, by where it is."""
    found = {"files": b"".join(file.read_bytes() for file in server.folder.rglob("*") if file.is_file())}
    if url := server.env.get("DATABASE_URL"):
        found["pg_dump"] = subprocess.run([find_programs()["pg_dump"], url], capture_output=True, check=True).stdout
        base, _, number = server.env["REDIS_URL"].rpartition("/")
        found["redis"] = b"".join(redis_contents(f"{base}/{int(number) + offset}") for offset in (0, 1))
    return {place: content.lower() for place, content in found.items()}


def redis_contents(url):
    with redis.Redis.from_url(url) as client:
        client.config_set("rdbcompression", "no")  # so that DUMP shows values of every type as they are
        return b"".join(key + (client.dump(key) or b"") for key in client.scan_iter())


def holding(server, marker):
    return {place for place, content in places(server).items() if marker.encode() in content}


def import_message(server, customer_id, text):
    said = {"external_id": text, "role": "customer", "text": text, "sent_at": "2026-01-01T09:00Z"}
    history = {"sessions": [{"external_id": text, "messages": [said]}]}
    server.call("POST", f"/customers/{customer_id}/history", body=history)


def test_erasing_during_extraction_leaves_no_marker_anywhere(start_server, extractor):
    server = start_server(demo=False, WORKER_THREADS="2", MEMORY_LLM_IMPORTS="true", **extractor.environment)
    compliance = server.token("compliance")
    person, bystander = server.visitor("id-marked"), server.visitor()
    bystander.say("My favourite colour is ochre")
    person.say(f"My favourite colour is zircon. 我的手机号是{PHONE}")
    assert "zircon" in person.memories().values()
    assert holding(server, "zircon") == ({"pg_dump", "redis"} if server.workers else {"files"})
    assert not holding(server, PHONE)

    import_message(server, person.id, FINDING["quote"])
    extraction = extractor.held.get(timeout=90)
    own = {"Authorization": f"Bearer {person.token}"}
    with server.http.stream("GET", f"/api/v1/sessions/{person.session}/events", headers=own) as events:
        assert events.status_code == 200
        receipt = server.call("DELETE", "/customers/id-marked", compliance)
        events.read()  # returns only because the erasure ends the stream
    wait_for(lambda: server.call("GET", f"/erasures/{receipt['id']}", compliance)["status"] == "done", "the receipt")
    extraction.set()

    # Its job row is gone, so the proof that the late extraction has ended is that both threads take other work.
    for place in ("Oz", "Narnia"):
        import_message(server, bystander.id, f"my heart belongs to {place}")
    for release in [extractor.held.get(timeout=90) for _ in range(2)]:
        release.set()

    assert "ochre" in bystander.memories().values()
    assert server.http.get("/healthz").json()["parked"] == 0
    assert {marker: holding(server, marker) for marker in MARKERS} == {marker: set() for marker in MARKERS}
