import json
import logging
from datetime import timedelta

import pytest
from django.utils import timezone

from chat import recovery, turn
from config.logs import DiscreetFormatter
from sessions_app import handoff, messages
from sessions_app.models import Message, Session


@pytest.fixture
def url(chat):
    return f"/api/v1/sessions/{chat.session_id}/messages"


def test_repeating_a_client_id_returns_the_first_result_even_after_the_session_ends(chat):
    first = chat.say("hello", client_id="once")
    chat.client.post(f"/api/v1/sessions/{chat.session_id}/close", {})
    again = chat.say("something else", client_id="once")
    assert (again["message"], again["reply"]) == (first["message"], first["reply"])
    assert Message.objects.count() == 2


def test_a_session_that_sat_idle_says_so(chat, url):
    Session.objects.update(last_active_at=timezone.now() - timedelta(minutes=31))
    response = chat.client.post(url, {"text": "hello", "client_id": "1"})
    assert (response.status_code, response.json()["detail"]) == (409, "This session is expired. Open a new one.")


def test_only_the_customer_reads_their_own_phone_number(chat, url, api):
    chat.say("我的手机号是13912345670谢谢")
    assert "13912345670" in chat.client.get(url).json()["results"][0]["text"]
    assert "139****5670" in api("support").get(url).json()["results"][0]["text"]
    assert "[PHONE:" in api("service").get(url).json()["results"][0]["text"]
    assert "13912345670" not in str(list(Message.objects.values()))


def test_who_may_read_a_session(url, api, make_customer, client):
    assert client.get(url).status_code == 401
    assert api("memory").get(url).status_code == 403
    assert api(make_customer()).get(url).status_code == 404
    assert api("service").get("/api/v1/sessions/not-an-id").status_code == 404


@pytest.mark.parametrize("text", ["", " ", "a\0b", "\ud800", "长" * 4001, None, ["x"], 5])
def test_unusable_text_is_refused_by_name(chat, url, text):
    response = chat.client.post(url, json.dumps({"text": text, "client_id": "1"}), content_type="application/json")
    assert (response.status_code, list(response.json())) == (400, ["text"])
    assert not Message.objects.exists()


@pytest.mark.parametrize(
    ("body", "status", "limit"),
    [("[" * 30 + "]" * 30, 400, "20 levels"), ("[" * 100_000, 400, "20 levels"), (" " * 10_485_761, 413, "10485760")],
    ids=["deep", "very deep", "large"],
)
def test_a_request_past_a_limit_is_told_the_limit(chat, url, body, status, limit):
    response = chat.client.post(url, body, content_type="application/json")
    assert response.status_code == status
    assert limit in response.json()["detail"]


def test_a_customer_is_rate_limited(chat, url, settings):
    settings.MESSAGES_PER_MINUTE = 2
    codes = [chat.client.post(url, {"text": "hi", "client_id": str(n)}).status_code for n in range(3)]
    assert codes == [200, 200, 429]


def test_a_long_chat_is_read_page_by_page(chat, url):
    Message.objects.bulk_create(
        Message(session_id=chat.session_id, customer=chat.customer, role="customer", text=str(n)) for n in range(250)
    )
    first = chat.client.get(url).json()
    second = chat.client.get(first["next"]).json()
    assert [row["text"] for row in first["results"] + second["results"]] == [str(n) for n in range(250)]
    assert second["next"] is None


def test_the_assistant_is_silent_from_a_handoff_until_the_hand_back(chat):
    assert chat.say("I want to talk to a person")["state"]["stop_reason"] == "handoff"
    assert chat.say("hello?")["reply"] is None
    chat.client.post(f"/api/v1/sessions/{chat.session_id}/hand-back", {})
    answer = chat.say("hello?")
    assert answer["reply"]["text"]
    assert answer["state"]["stop_reason"] != "handoff"


def test_a_reply_in_the_making_is_discarded_when_staff_take_over(chat, staff, monkeypatch):
    work_out, user = turn.work_out, staff("support").user

    def overtaken(view, log):
        handoff.reply_as_staff(Session.objects.get(), user, "I'll take this one.")
        return work_out(view, log)

    monkeypatch.setattr(turn, "work_out", overtaken)
    assert chat.say("what is your return policy?")["reply"] is None
    assert Message.objects.latest("pk").role == "staff"


def test_a_turn_cut_off_by_a_crash_is_resumed(session, settle):
    message = messages.append(
        session, "customer", "hello", pending=True, created_at=timezone.now() - timedelta(minutes=1)
    )
    Session.objects.update(leased_until=timezone.now() + timedelta(seconds=5))
    recovery.find_abandoned_turns()
    settle()
    assert not Message.objects.filter(reply_to=message).exists()
    Session.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    recovery.find_abandoned_turns()
    settle()
    assert Message.objects.filter(reply_to=message).count() == 1


def test_a_turn_that_fails_apologises_logs_no_text_and_blocks_nothing(chat, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(turn, "work_out", lambda view, log: int(view.text))
        assert "went wrong" in chat.say("I live in Zzyzx")["reply"]["text"]
    logged = "\n".join(DiscreetFormatter().format(record) for record in caplog.records)
    assert "ValueError" in logged
    assert "Zzyzx" not in logged
    assert "went wrong" not in chat.say("hello")["reply"]["text"]


def test_a_failed_request_is_logged_by_its_route_not_its_ids(api, monkeypatch, caplog):
    client = api("service")
    monkeypatch.setattr("customers.api_tokens.issue", lambda *args, **options: 1 / 0)
    client.raise_request_exception = False
    with caplog.at_level(logging.ERROR):
        assert client.post("/api/v1/customers/secret-id/token", {}).status_code == 500
    logged = "\n".join(DiscreetFormatter().format(record) for record in caplog.records)
    assert "customers/<path:customer>/token" in logged
    assert "secret-id" not in logged


@pytest.mark.parametrize("path", ["sessions", "tickets"])
@pytest.mark.parametrize("cursor", ["cD1hYmM=", "bz14"])
def test_a_mangled_cursor_is_refused_by_name(chat, path, cursor):
    response = chat.client.get(f"/api/v1/{path}", {"cursor": cursor})
    assert (response.status_code, list(response.json())) == (400, ["cursor"])


def test_a_customer_id_may_hold_slashes(api):
    path = "/api/v1/customers/gid%3A%2F%2Fshop%2FCustomer%2F1"
    assert api("service").post(f"{path}/token", {}).status_code == 200
    assert api("compliance").get(f"{path}/export").status_code == 200
    assert api("compliance").delete(path).status_code == 202
