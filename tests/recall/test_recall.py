from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from customers import identity
from language import embeddings
from memory import ages, editing, facts
from memory.models import UserMemory
from memory.recall.search import STILL_IN_VIEW, for_turn, recall
from sessions_app import lifecycle, messages
from sessions_app.models import Message
from sessions_app.state import State

LOCKER, KETTLE, CAKE = "The courier left it in the locker downstairs", "The kettle arrived dented", "We baked a cake"


def test_meaning_finds_what_shares_no_word_and_crosses_languages(past, found, settle):
    past(LOCKER, KETTLE, CAKE)
    settle()
    assert found("水壶收到的时候瘪了")[0] == KETTLE
    assert found("Which appliance was damaged?", floor=False)[0] == KETTLE


def test_the_floor_leaves_out_what_is_irrelevant(past, found, settle):
    past(LOCKER, KETTLE, CAKE)
    settle()
    assert found("What happened to the kettle?") == [KETTLE]
    assert found("Who won the chess tournament?") == []
    assert len(found("Who won the chess tournament?", floor=False)) == 3


def test_a_short_answer_is_found_through_its_question(past, found, settle):
    past(CAKE, ("staff", "What name shall we engrave on the watch?"), "Ilse", ("staff", "Done."))
    settle()
    assert found("Which name did I want engraved?", roles=["customer"])[0] == "Ilse"


def test_repeats_are_dropped_and_near_values_are_not(past, found, settle):
    past("Send 42 boxes", "send 42 boxes!", "Send 44 boxes")
    settle()
    assert sorted(text.lower().rstrip("!") for text in found("boxes to send")) == ["send 42 boxes", "send 44 boxes"]


def test_facts_summaries_and_messages_are_searched_together_within_one_customer(past, customer, make_customer, settle):
    past("My shoe size is 42")
    past("My shoe size is 37", whose=make_customer())
    settle()
    results = recall(customer, "shoe size")
    assert {each.kind for each in results} == {"fact", "summary", "message"}
    assert all("42" in each.text and each.source_ids == ("m0",) for each in results)


def test_a_superseded_value_is_marked_and_ranked_below_the_new_one(past, customer, settle):
    past("I live in Ghent", days_ago=9)
    past("I live in Lyon now")
    settle()
    results = recall(customer, "Where do I live?", k=10, floor=False)
    assert "Lyon" in results[0].text
    assert {each.outdated for each in results if "Ghent" in each.text} == {True}


@pytest.mark.parametrize("withdraw", [editing.delete, editing.mask])
def test_a_withdrawn_fact_comes_back_by_no_route(past, customer, settle, withdraw):
    past("My favourite colour is ochre", ("staff", "Ochre it is!"), KETTLE)
    settle()
    assert recall(customer, "ochre")
    withdraw(UserMemory.objects.get(value="ochre"), None)
    texts = " ".join(each.text for each in recall(customer, "ochre", k=20, floor=False))
    assert KETTLE in texts
    assert "ochre" not in texts.lower()


def test_nothing_is_recalled_with_memory_off(past, customer, session, settle):
    past(KETTLE)
    settle()
    identity.switch_memory(customer, on=False, actor=None)
    assert recall(customer, "kettle") == for_turn(customer, session, "kettle", State(), True) == []


def test_a_turn_recalls_its_own_session_only_beyond_what_is_in_view(customer, session):
    messages.append(session, Message.Role.CUSTOMER, KETTLE)
    for _ in range(STILL_IN_VIEW - 1):
        messages.append(session, Message.Role.STAFF, "One moment")
    assert for_turn(customer, session, "the dented kettle", State(), False) == []
    messages.append(session, Message.Role.CUSTOMER, "the dented kettle")
    assert [each.text for each in for_turn(customer, session, "the dented kettle", State(), False)] == [KETTLE]


def test_a_first_turn_gets_three_summaries_whatever_it_says(past, customer, settle):
    for days_ago, thing in enumerate(("kettle", "lamp", "scarf", "desk"), 1):
        past(f"I want a refund for the {thing}, order A100{days_ago}", days_ago=days_ago)
    settle()
    session = lifecycle.open_session(customer)
    assert [each.kind for each in for_turn(customer, session, "Good morning", State(), True)] == ["summary"] * 3
    assert for_turn(customer, session, "Good morning", State(), False) == []
    assert "A1003" in for_turn(customer, session, "Good morning", State(order_id="A1003"), False)[0].text


def test_the_route_masks_its_query_and_explains_each_result(past, customer, api, settle):
    past("Ring me on 13800001111", "Ring me on 13900002222")
    settle()
    body = {"query": "13900002222", "kinds": ["message"], "k": 1}
    (result,) = api("memory").post(f"/api/v1/customers/{customer.external_id}/recall", body).json()["results"]
    assert result["source_ids"] == ["m1"]
    assert "[PHONE:" in result["text"]
    assert sum(result["explanation"].values()) == pytest.approx(result["score"], abs=0.01)


@pytest.mark.parametrize(
    ("field", "value"), [("query", " "), ("query", 7), ("query", "x" * 4001), ("k", 0), ("kinds", ["x"]), ("floor", 7)]
)
def test_the_route_names_a_bad_field(customer, api, field, value):
    response = api("service").post(f"/api/v1/customers/{customer.external_id}/recall", {"query": "a", field: value})
    assert (response.status_code, list(response.json())) == (400, [field])


def test_the_route_is_not_for_customers_and_knows_no_strangers(customer, api):
    assert api(customer).post(f"/api/v1/customers/{customer.external_id}/recall", {"query": "a"}).status_code == 403
    assert api("support").post("/api/v1/customers/nobody/recall", {"query": "a"}).status_code == 404


def test_the_fact_ranks_above_a_hedged_message(past, customer, settle):
    past("I think my shoe size might be 41", "What size am I, do you think?", days_ago=30)
    past("Blue please. My shoe size is 43", days_ago=2)
    settle()
    results = recall(customer, "What size am I?", k=10, floor=False)
    assert (results[0].kind, results[0].text[-2:]) == ("fact", "43")
    assert {each.outdated for each in results if each.kind == "message" and "41" in each.text} == {True}


@pytest.mark.parametrize("query", ["What did I ask about last week?", "我上周问了什么"])
def test_last_week_is_not_this_week(past, found, settle, query):
    today = timezone.localdate().weekday()
    past("I asked about a teapot last week", days_ago=today)
    past(KETTLE, days_ago=today + 4)
    past(CAKE, days_ago=today + 20)
    settle()
    assert found(query, floor=False)[0] == KETTLE and KETTLE in found(query) and CAKE not in found(query)


def test_an_imported_age_has_grown_since(past, customer, api, settle):
    past("My son is 5 years old", days_ago=800)
    settle()
    (listed,) = api("memory").get(f"/api/v1/customers/{customer.external_id}/memories").json()["results"]
    (fact,) = facts.current(customer)
    assert (listed["value"], fact.value[0], fact.told) == (fact.value, "7", False)
    assert recall(customer, "How old is my son?", kinds=["fact"])[0].text.endswith(fact.value)


@pytest.mark.parametrize(
    ("said", "now"),
    [
        ("5", "7"),
        ("五岁", "7岁"),
        ("twelve", "14"),
        ("3 years old", "5 years old"),
        ("18 months", "3"),
        ("8个月", "2"),
        ("a teenager", "a teenager"),
        ("twenty-five", "twenty-five"),
    ],
)
def test_an_age_grows_however_it_was_written(said, now):
    assert ages.today(said, timezone.now() - timedelta(days=800)) == now
    assert ages.today(said, timezone.now() - timedelta(days=300)) == said


def test_both_stacks_give_facts_and_summaries_their_true_cosine(past, customer, make_customer, settle):
    past("My shoe size is 42", "I live in Ghent", KETTLE)
    past("My shoe size is 37", whose=make_customer())
    settle()
    with CaptureQueriesContext(connection) as queries:
        results = recall(customer, "鞋子多大", kinds=["fact", "summary"], floor=False)
    assert any("<=>" in query["sql"] for query in queries) == (connection.vendor == "postgresql")
    query, *texts = embeddings.embed(["鞋子多大", *(each.text for each in results)])
    assert [each.explanation.get("meaning", 0) for each in results] == pytest.approx(
        [max(query @ text, 0) for text in texts], abs=0.02
    )
    assert (len(results), results[0].text[-2:]) == (3, "42")
