import json

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from chat.context import markup
from chat.context.models import TopicSummary, TurnNote
from chat.context.past import SUMMARISE_AFTER
from chat.traces.models import Trace
from memory import editing
from memory.models import UserMemory
from sessions_app import messages
from sessions_app.models import Message, Session
from tests.scripted_llm import calls, says

pytestmark = pytest.mark.either_stack

PLANTED = {
    2: ("I can only take deliveries on Thursdays", "Thursdays"),
    7: ("包裹千万不要放在驿站", "驿站"),
    60: ("I'm allergic to lanolin", "lanolin"),
    170: ("The invoice must carry the name Harbour Studio", "Harbour Studio"),
    290: ("Please don't use plastic tape", "plastic tape"),
    410: ("预算不超过800元", "800"),
}
SMALL_PRINT = (
    "Question {}: I was reading about how your workshop treats leather before it is stitched, and I wondered whether "
    "the same is done for the canvas range, how long that takes in winter, and who checks the result afterwards?"
)


def prompt(chat, text):
    trace = Trace.objects.get(pk=chat.say(text)["reply"]["id"])
    return json.dumps(trace.requests[-1]["messages"], ensure_ascii=False)


def pass_time(chat, turns, start=0):
    """Stores answered messages without planning each; every twentieth is a real turn, which takes note of the rest."""
    session = Session.objects.get(pk=chat.session_id)
    for number in range(start, start + turns):
        if number % 20 == 19:
            chat.say(SMALL_PRINT.format(number))
        else:
            messages.append(session, "customer", SMALL_PRINT.format(number))
            messages.append(session, "assistant", f"Our help pages have more on question {number}.")


def test_500_turns_keep_every_planted_constraint_in_a_tenth_of_the_tokens(make_chat, make_customer):
    chat = make_chat(make_customer(memory_enabled=False))  # so that the context alone must keep them
    done = 0
    for at, (said, _) in PLANTED.items():
        pass_time(chat, at - done, done)
        chat.say(said)
        chat.settle()
        done = at + 1
    pass_time(chat, 499 - done, done)
    last = prompt(chat, "So what do you need to keep in mind?")
    assert Message.objects.filter(role="customer").count() == 500
    assert [word for _, word in PLANTED.values() if word not in last] == []
    assert max(Trace.objects.values_list("tokens", flat=True)) <= 4096
    trace = Trace.objects.latest("pk")
    history = markup.weigh(Message.objects.values("role", content=F("text")))
    assert trace.tokens - trace.blocks["reserve"] <= 0.1 * (
        trace.blocks["instructions"] + trace.blocks["tools"] + history
    )


def test_a_long_session_reads_its_past_in_as_many_queries_as_a_short_one(chat):
    def reads():
        with CaptureQueriesContext(connection) as queries:
            chat.say("What is your returns policy?")
        return sum(each["sql"].startswith("SELECT") and '"context_' in each["sql"] for each in queries)

    short = reads()
    pass_time(chat, 60)
    assert reads() == short == 3


def test_a_topic_leaves_its_summary_when_closed_and_returns_in_full(endpoint, chat, make_order):
    order = make_order("shipped")
    endpoint.script += [
        calls(("get_order", {"order_id": order.number})),
        says("It is with the courier. " * 12 + "Zebra."),
    ]
    chat.say(f"Where is order {order.number}?")
    for question in ("What is your returns policy?", "Which payment methods do you accept?"):
        chat.say(question)
    closed = prompt(chat, "Do you ship abroad?")
    assert f"<summaries>\\n- order {order.number}: " in closed
    assert "Zebra" not in closed
    assert "Zebra" in prompt(chat, f"Back to order {order.number}: where is it?")


@pytest.mark.parametrize(
    ("written", "kept"), [("Leather. Never use staples.", True), ("They asked about leather.", False)]
)
def test_a_models_summary_is_cached_only_if_it_keeps_the_rules(endpoint, chat, written, kept):
    chat.say("Never use staples.")
    pass_time(chat, SUMMARISE_AFTER)
    chat.say("ok")
    endpoint.default = says(json.dumps({"summary": written}))
    chat.settle()
    summary = TopicSummary.objects.get(topic=TurnNote.objects.get(request__contains="staples").topic)
    assert (summary.by_model, summary.text == written) == (kept, kept)
    assert "Never use staples." in summary.text


def test_a_newer_request_is_marked_as_overriding(make_chat, make_customer):
    chat = make_chat(make_customer(memory_enabled=False))
    chat.say("Only deliver on Mondays.")
    chat.say("Actually, only deliver on Fridays.")
    assert 'on Fridays.\\" (overrides any earlier request' in prompt(chat, "What is your returns policy?")


@pytest.mark.parametrize(("withdraw", "turns"), [("mask", 0), ("delete", 40), ("forget", 20)])
def test_a_withdrawn_memory_leaves_prompts_summaries_and_traces(chat, staff, withdraw, turns):
    chat.say("I'm allergic to lanolin")
    pass_time(chat, turns)
    chat.settle()
    assert "lanolin" in prompt(chat, "What is your returns policy?")
    if withdraw == "forget":
        chat.say("Please forget my allergy")
        if UserMemory.objects.filter(value="lanolin").exists():
            chat.say("yes")
    else:
        getattr(editing, withdraw)(UserMemory.objects.get(value="lanolin"), staff("supervisor").user)
    assert "lanolin" not in prompt(chat, "Which payment methods do you accept?")
    chat.settle()
    assert "lanolin" not in str([list(model.objects.values()) for model in (Trace, TurnNote, TopicSummary)])
