import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def events(visitor, query="", **headers):
    headers |= {"Authorization": f"Bearer {visitor.token}", "Accept": "text/event-stream"}
    with visitor.server.http.stream(
        "GET", f"/api/v1/sessions/{visitor.session}/events{query}", headers=headers
    ) as response:
        assert response.headers["content-type"] == "text/event-stream"
        lines = response.iter_lines()
        yield ((line[7:], json.loads(next(lines)[6:])) for line in lines if line.startswith("event: "))


def next_message(stream):
    return next(data for name, data in stream if name == "message")


def test_a_stream_delivers_new_messages_and_resumes_after_the_last_one_seen(server):
    visitor = server.visitor()
    with events(visitor) as stream:
        assert next(stream)[0] == "session"
        turn = visitor.say("My number is +44 7911 123456")
        assert [next_message(stream), next_message(stream)] == [turn["message"], turn["reply"]]
    missed = visitor.say("thanks")
    with events(visitor, **{"Last-Event-ID": str(turn["reply"]["id"])}) as stream:
        assert next_message(stream) == missed["message"]


def test_a_staff_reply_counts_as_seen_once_streamed_unless_the_stream_only_peeks(server):
    visitor = server.visitor()
    body = {"text": "Here I am.", "client_id": "1"}
    server.call("POST", f"/sessions/{visitor.session}/replies", server.token("support"), body)
    for query, unread in (("?peek=true", 1), ("", 0)):
        with events(visitor, query) as stream:
            assert [next_message(stream)["role"] for _ in range(2)] == ["assistant", "staff"]
        assert server.call("GET", "/sessions", visitor.token)["results"][0]["unread"] == unread


def test_another_customer_gets_no_stream(server):
    owner, other = server.visitor(), server.visitor()
    assert server.request("GET", f"/sessions/{owner.session}/events", other.token).status_code == 404


def test_a_stream_ends_when_its_customer_signs_out(server):
    visitor = server.visitor()
    with events(visitor) as stream:
        next(stream)
        server.http.delete("/portal/me", headers={"Authorization": f"Bearer {visitor.token}"})
        assert list(stream) == []


def test_parallel_messages_queue_and_a_repeated_one_is_taken_once(server):
    visitor = server.visitor()
    with ThreadPoolExecutor(8) as pool:
        turns = list(pool.map(lambda n: visitor.say("hello", client_id=str(n % 4)), range(8)))
    assert len({turn["reply"]["id"] for turn in turns}) == 4
    assert len(visitor.messages()) == 8
