"""Staff replies through the API, whether the customer has seen them, and what they thought of an answer."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.api import rendering
from customers.models import Token
from sessions_app import handoff, lifecycle, messages, unread
from sessions_app.models import Message, Session


def unread_counts(chat):
    return {row["id"]: row["unread"] for row in chat.client.get("/api/v1/sessions").json()["results"]}


def test_a_reply_takes_the_chat_over_and_is_stored_once(chat, staff_says):
    first, again = (staff_says(chat.session_id, "Hello", client_id="1", name="Ana") for _ in range(2))
    assert (first.status_code, first.json()) == (201, again.json())
    shown = chat.client.get(f"/api/v1/sessions/{chat.session_id}/messages").json()["results"]
    assert [(each["role"], each["text"]) for each in shown] == [
        ("assistant", "Ana has joined the chat."),
        ("staff", "Hello"),
    ]
    turn = chat.say("hello?")
    assert (turn["reply"], turn["state"]["stop_reason"]) == (None, "handoff")


def test_a_token_leaves_the_chat_with_whoever_has_it(session, staff, staff_says):
    handoff.take_over(session, user := staff("support").user)
    staff_says(session.pk)
    assert Session.objects.get().assignee == user
    assert session.messages.filter(extras__has_key="notice").count() == 1


def test_an_ended_chat_takes_no_reply_but_answers_a_repeated_one(session, staff_says):
    staff_says(session.pk, client_id="1")
    lifecycle.close_session(session)
    assert [staff_says(session.pk, client_id=each).status_code for each in "12"] == [201, 409]


def test_a_reply_stays_unread_until_the_customer_is_shown_it(chat, api, staff_says):
    url = f"/api/v1/sessions/{chat.session_id}"
    staff_says(chat.session_id)
    api("support").get(f"{url}/messages")
    api("service").get(f"{url}/messages")
    chat.client.get(f"{url}/messages?peek=true")
    chat.client.head(f"{url}/messages")
    chat.client.post(f"{url}/close", {})
    assert unread_counts(chat) == {chat.session_id: 1}
    chat.client.get(f"{url}/messages")
    assert unread_counts(chat) == {chat.session_id: 0}


def test_only_what_was_fetched_or_named_counts_as_seen(chat, staff_says):
    url = f"/api/v1/sessions/{chat.session_id}"
    first, second, _ = (staff_says(chat.session_id).json()["id"] for _ in range(3))
    chat.client.get(f"{url}/messages?after={second}")
    chat.client.post(f"{url}/seen", {"up_to": first})
    assert [message.pk for message in unread.messages()] == [second]


def test_writing_after_a_reply_counts_as_seeing_it_but_only_in_that_chat(chat, staff_says):
    other = str(lifecycle.open_session(chat.customer).pk)
    staff_says(other)
    staff_says(chat.session_id)
    chat.say("thanks")
    assert unread_counts(chat) == {chat.session_id: 0, other: 1}


def test_what_waits_in_other_chats_is_told_once_oldest_first(session, customer, make_customer, staff_says):
    staff_says(lifecycle.open_session(make_customer()).pk, "for somebody else")
    for number in range(unread.MOST_TOLD + 1):
        staff_says(session.pk, f"reply {number}")
    assert unread.take(customer, session) == []
    visit = lifecycle.open_session(customer)
    told = unread.take(customer, visit)
    assert [message.text for message in told] == [f"reply {number}" for number in range(unread.MOST_TOLD)]
    unread.mark_told(told)
    assert [message.text for message in unread.take(customer, visit)] == [f"reply {unread.MOST_TOLD}"]


def test_an_answer_is_marked_unhelpful_and_the_mark_is_taken_back(chat, api, make_customer):
    turn = chat.say("what is your return policy?")
    url = f"/api/v1/sessions/{chat.session_id}/messages/{{}}/unhelpful".format
    assert chat.client.post(url(turn["message"]["id"])).status_code == 404
    assert api(make_customer()).post(url(turn["reply"]["id"])).status_code == 404
    for _ in range(2):
        assert chat.client.post(url(turn["reply"]["id"])).json() == turn["reply"] | {"unhelpful": True}
    assert Message.objects.get(pk=turn["reply"]["id"]).extras["unhelpful"] is True
    assert chat.client.delete(url(turn["reply"]["id"])).json() == turn["reply"]
    assert not Message.objects.filter(extras__has_key="unhelpful").exists()


@pytest.mark.parametrize(("text", "queries"), [("hello", 0), ("call me on +44 7911 123456", 1)])
def test_showing_a_turn_asks_the_database_only_for_vault_values(
    session, django_capture_on_commit_callbacks, text, queries
):
    with django_capture_on_commit_callbacks(execute=True):
        message = messages.append(session, "customer", text)
    with CaptureQueriesContext(connection) as made:
        (shown,) = rendering.show_messages(session.customer, [message], Token(role="customer"))
        rendering.show_state(session)
    assert (shown["text"], len(made)) == (text, queries)
