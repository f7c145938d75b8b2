import pytest

from chat.console.models import ChatWords, Outcome
from sessions_app import handoff, lifecycle, messages
from sessions_app.state import Case, Request

MISS = {"unanswered": True}
ASKS, DONE = ("refund the lamp", "asked"), ("yes", "done")
WHERE, THANKS = ("where is my parcel", "answered"), ("thanks", "chatted")


def kind(session):
    return Outcome.objects.get(session=session).kind


@pytest.mark.parametrize(
    ("turns", "state", "expected"),
    [
        ([], {}, "empty"),
        ([("hello", "chatted"), THANKS], {}, "small_talk"),
        ([WHERE, THANKS], {}, "answered"),
        ([WHERE, ASKS, DONE, THANKS], {}, "done"),
        ([ASKS, ("blorp", "not_understood"), DONE], {}, "done"),
        ([("wheres parcel at", "not_understood"), WHERE], {}, "answered"),
        ([ASKS, THANKS], {}, "abandoned"),
        ([ASKS, DONE, ("and the mug", "asked")], {}, "abandoned"),
        ([ASKS, WHERE], {"waiting": (Request("refund", asked_in=10**12),)}, "abandoned"),
        ([("it broke", "answered")], {"cases": (Case(None, fault="it broke", message=10**12),)}, "abandoned"),
        ([WHERE], {"waiting": (Request("refund", asked_in=0),)}, "answered"),
        ([ASKS, ("never mind", "answered")], {"current_step": "dropped"}, "abandoned"),
        ([WHERE, ("blorp", "not_understood"), THANKS], {}, "not_understood"),
        ([("do you sell kites", "answered", MISS), ASKS, DONE], {}, "not_understood"),
        ([ASKS, ("do you sell kites", "answered", MISS), WHERE], {}, "not_understood"),
        ([WHERE, WHERE], {}, "not_understood"),
    ],
)
def test_a_chat_is_a_success_only_if_all_of_it_was(ended, turns, state, expected):
    assert kind(ended(*turns, **state)) == expected


def test_a_handoff_is_never_the_assistants_success(waiting, settle):
    session = waiting()
    handoff.hand_back(session)
    lifecycle.close_session(session)
    settle()
    assert kind(session) == "handed_over"


def test_a_message_that_got_no_reply_was_not_understood(session, settle):
    messages.append(session, "customer", "Hello?")
    lifecycle.close_session(session)
    settle()
    assert kind(session) == "not_understood"


def test_a_dispute_after_the_end_changes_the_outcome(ended, api, settle):
    session = ended(WHERE)
    client, chat = api(session.customer), f"/api/v1/sessions/{session.pk}"
    mark = f"{chat}/messages/{session.messages.get(role='assistant').pk}/unhelpful"
    for change, expected in [
        (lambda: client.post(mark), "not_understood"),
        (lambda: client.delete(mark), "answered"),
        (lambda: client.post(f"{chat}/rating", {"rating": 2}), "not_understood"),
    ]:
        change()
        settle()
        assert kind(session) == expected


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_the_chat_after_which_a_customer_came_back_is_marked(ended, customer, order):
    visits = [(20, "A"), (9, "A"), (5, "B"), (3, "A")][::order]
    chats = {days: ended(WHERE, customer=customer, days_ago=days, order_id=number) for days, number in visits}
    ended(WHERE, order_id="B")
    ended(customer=customer, order_id="B")
    assert [outcome.session for outcome in Outcome.objects.filter(came_back=True)] == [chats[9]]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["Hello", "Thanks"], "small_talk"),
        (["Where is order 88001?"], "answered"),
        (["I want a refund for order 88001"], "abandoned"),
        (["I want a refund for order 88001", "never mind"], "abandoned"),
        (["I want a refund for order 88001", "Yes", "Thanks"], "done"),
        (["My lamp is broken"], "abandoned"),
        (["Change the address of order 88001"], "answered"),
        (["What is the capital of Peru?"], "not_understood"),
    ],
)
def test_real_chats_are_judged_alike_with_results_and_as_the_first_release_stored_them(
    api, chat, catch_up, said, expected
):
    order = {"id": "88001", "customer_id": chat.customer.external_id, "status": "shipped", "currency": "USD"}
    order |= {
        "placed_at": "2026-01-01T00:00:00Z",
        "total": "9",
        "items": [{"name": "Lamp", "quantity": 1, "price": "9"}],
    }
    api("service").post("/api/v1/orders", [order])
    session = chat.session_id
    for text in said:
        chat.say(text)
    chat.come_back()
    assert kind(session) == expected

    for reply in chat.customer.messages.filter(extras__has_key="result"):
        del reply.extras["result"]
        reply.save()
    Outcome.objects.all().delete()
    ChatWords.objects.all().delete()
    catch_up()
    assert kind(session) == expected
