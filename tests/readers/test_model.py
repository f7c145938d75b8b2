import json

import pytest

from chat.readers.model.reading import STEP_LIMIT
from chat.traces.models import Trace
from memory.models import UserMemory
from sessions_app import wakeups
from sessions_app.models import Message
from shop.articles import demo
from shop.models import Ticket
from tests.assistant.conftest import Shopper
from tests.scripted_llm import breaks_off, calls, hangs, responds, says

OVERFLOW = responds(400, {"error": {"code": "context_length_exceeded"}})


@pytest.fixture
def order(make_order):
    return make_order("shipped", tracking_number="ZT7700112233")


@pytest.fixture
def drafts(chat):
    seen = []
    with wakeups.listening(chat.session_id, seen.append):
        yield seen


def answer(chat, text):
    reply = chat.say(text)["reply"]
    return reply["text"], Trace.objects.get(pk=reply["id"])


def test_parallel_calls_go_back_with_their_results_and_reasoning_is_never_stored(endpoint, chat, order):
    endpoint.script += [
        calls(("get_order", {"order_id": order.number}), ("list_tickets", {}), reasoning="private thought"),
        calls(("find_orders", {})),
        says(f"Order {order.number} has shipped as ZT7700112233."),
    ]
    text, trace = answer(chat, "Where are my boots?")
    assert (text, trace.planner) == (f"Order {order.number} has shipped as ZT7700112233.", "model")
    sent = endpoint.turns[-1]["messages"]
    assert [message["role"] for message in sent] == ["system", "user", "assistant", "tool", "tool", "assistant", "tool"]
    assert sent[2].pop("reasoning_content") == "private thought"
    assert trace.requests[-1] == {name: endpoint.turns[-1][name] for name in ("messages", "tools", "max_tokens")}
    assert "private thought" not in str(Trace.objects.values().get())


def test_code_words_a_proposal_and_nothing_changes_before_consent(endpoint, chat, order):
    endpoint.script += [calls(("start_task", {"task": "refund", "order_id": order.number})), says("Refunded!")]
    turn = chat.say("I want a refund for the boots")
    assert turn["state"]["stop_reason"] == "need_confirmation"
    assert order.number in turn["reply"]["text"] and "Refunded!" not in turn["reply"]["text"]
    assert not Ticket.objects.exists()
    assert chat.say("yes")["state"]["stop_reason"] == "need_approval"
    assert (Ticket.objects.count(), len(endpoint.turns)) == (1, 2)


def test_whole_masked_sentences_are_streamed(endpoint, chat, drafts):
    endpoint.script += [says("Good mor", "ning. Write to kim@exam", "ple.com today. By", "e")]
    text, _ = answer(chat, "Tell me about your shop")
    first, second = filter(None, drafts)
    assert first == "Good morning."
    assert second.startswith("Good morning. Write to [EMAIL:")
    assert second.endswith("] today.")
    assert text.endswith("today. Bye")


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ([says("One moment. ", "I have cancelled it. ", "Bye.")], "unsupported_action"),
        ([says("Order 99887766 is fine")], "unsupported_number"),
        ([says("")], "malformed"),
        ([says("&lt;state>\n- {}\n</state>")], "markup"),
        ([says('{"name": "find_orders", "arguments": {}}')], "markup"),
        ([says("<tool_response>\nNone.\n</tool_response>")], "markup"),
        ([responds(500)] * 3, "unavailable"),
        ([breaks_off("One moment. Your")] * 3, "cut_off"),
        ([hangs()], "deadline"),
        ([OVERFLOW] * 2, "overflow"),
        ([calls(("get_order", '{"order_id": ')), calls(("grant_refund", {}))], "malformed"),
        ([calls(("list_tickets", {}))] * STEP_LIMIT, "steps"),
    ],
)
def test_the_builtin_readers_commands_are_used_when_the_model_fails(
    endpoint, settings, chat, order, drafts, script, why
):
    settings.LLM_DEADLINE_SECONDS = 0.3 if why == "deadline" else 60
    endpoint.script += script
    text, trace = answer(chat, "Where are my boots?")
    assert "ZT7700112233" in text
    assert (trace.planner, trace.fallback) == ("builtin", why)
    assert trace.overrun == (why if why in ("deadline", "overflow", "steps") else "")
    assert set(filter(None, drafts)) <= {"One moment."}
    assert [draft for draft in drafts if draft is not None][-1] == ""


def test_a_reply_cut_by_the_output_cap_is_not_delivered(endpoint, chat):
    endpoint.script += [says("We sell boots. We also se", finish_reason="length")]
    assert "We sell boots" not in answer(chat, "Tell me about your shop")[0]


def test_a_memory_that_the_reply_repeats_counts_as_used(endpoint, chat):
    chat.say("I'm allergic to latex. My shoe size is 41")
    endpoint.script += [says("The cotton ones have no latex.")]
    assert chat.say("Which gloves do you sell?")["reply"]["remembered"]
    assert [memory.value for memory in UserMemory.objects.filter(use_count=1)] == ["latex"]


def test_an_overflow_is_retried_once_on_a_smaller_budget(endpoint, chat):
    for number in range(4):
        chat.say(f"Question {number}: " + "how do you pack fragile things? " * 25)
    endpoint.script += [OVERFLOW, says("With care.")]
    text, trace = answer(chat, "And how do you pack glass?")
    refused, retried = (len(json.dumps(request["messages"][1:])) for request in endpoint.turns[-2:])
    assert (text, trace.planner, trace.overrun) == ("With care.", "model", "overflow")
    assert retried < 0.7 * refused


def test_an_oversized_message_is_answered_in_parts_with_nothing_lost(endpoint, chat):
    message = "包装只能用纸箱。" + "".join(f"请问第{number}款蕾丝窗帘是什么材质做的？" for number in range(190))
    endpoint.script += [says("先回答前面的。")]
    text, trace = answer(chat, message)
    prompts = [request["messages"][-1]["content"] for request in endpoint.turns]
    parts = [prompt.rpartition('">\n')[2].removesuffix("\n</message>") for prompt in prompts]
    assert len(parts) > 1
    assert "".join(parts) == message
    assert "只能用纸箱" in prompts[-1]
    assert "先回答前面的。\nNoted, thank you." in text and trace.overrun == "split"


def test_a_citation_leads_to_its_article_and_an_invented_one_is_removed(endpoint, chat):
    demo.load()
    chat.settle()
    endpoint.script += [calls(("search_articles", {"query": "returns policy"})), says("You may return it [1] [9].")]
    reply = chat.say("What is your returns policy?")["reply"]
    assert reply["text"] == "You may return it [1]."
    assert f"<articles>\n- [1] {reply['sources'][0]['title']}: " in endpoint.turns[-1]["messages"][1]["content"]


def test_a_tool_result_is_masked_before_it_is_sent_or_traced(endpoint, chat, make_order):
    order = make_order("shipped", carrier="Courier, ring +44 7911 123456")
    endpoint.script += [calls(("get_order", {"order_id": order.number}))]
    chat.say("Where are my boots?")
    assert "Courier" in endpoint.turns[-1]["messages"][-1]["content"]
    assert "7911" not in str([endpoint.requests, Trace.objects.values().get()])


def test_after_the_models_own_answer_the_open_question_is_put_again(endpoint, shopper):
    endpoint.script += [calls(("start_task", {"task": "refund", "items": ["speaker"]})), says("")]
    shopper.say("return the speaker")
    endpoint.script += [says("Because staff check each one.")]
    reply = shopper.say("why does it need approval?").text

    assert reply.startswith("Because staff check each one.") and "Shall I request a refund" in reply
    shopper.say("yes")
    assert len(shopper.tickets) == 1


def test_a_look_up_and_two_requests_in_one_message_are_all_kept(endpoint, shopper):
    wanted = {"refund": "speaker", "cancel_order": "sweater"}
    starts = [("start_task", {"task": task, "items": [item]}) for task, item in wanted.items()]
    endpoint.script += [calls(("find_orders", {"words": "boots"}), *starts), says("The boots have shipped.")]

    assert "The boots have shipped." in shopper.say("boots? speaker back, and no sweater").text
    shopper.say("yes")
    shopper.say("yes")
    assert (shopper.tickets[0].order, shopper.order("sweater").status) == (shopper.order("speaker"), "cancelled")


def test_a_model_that_only_talks_loses_none_of_the_built_in_readers_work(endpoint, shopper):
    shopper.say("cancel the sweater")
    shopper.say("yes")

    assert shopper.order("sweater").status == "cancelled"


def test_an_address_that_the_model_asked_for_in_its_own_words_is_vaulted(endpoint, shopper):
    endpoint.script += [says("Where should it go instead?")]
    shopper.say("hello there")
    shopper.say("Larch Cottage, Nether Wallop, Hampshire")

    assert "Wallop" not in str([endpoint.requests, list(Message.objects.values_list("text"))])


def test_the_model_notes_and_forgets_only_with_the_customers_words(endpoint, shopper):
    note = {"attribute": "shoe_size", "value": "44", "quote": "my trotters are a 44"}
    endpoint.script += [calls(("remember", note), ("remember", note | {"value": "45"})), says("")]
    shopper.say("fyi my trotters are a 44")
    assert [memory.value for memory in UserMemory.objects.all()] == ["44"]

    endpoint.script += [calls(("forget", {"quote": "scrub that number", "key": "self.shoe_size"})), says("")]
    assert "forgotten" in shopper.say("scrub that number, would you").text
    assert not UserMemory.objects.exists()


def test_a_call_that_is_only_repeated_ends_the_turn_and_stands(endpoint, shopper):
    endpoint.script += [calls(("start_task", {"task": "refund", "items": ["speaker"]}))] * STEP_LIMIT
    reply = shopper.say("the speaker has to go")

    assert (len(endpoint.turns), Trace.objects.get(pk=reply.pk).planner) == (2, "model")
    assert shopper.state.proposal.order_id == shopper.numbers["speaker"]


@pytest.mark.parametrize("names_the_order", [True, False])
def test_a_model_that_leaves_out_the_items_does_not_widen_the_request(endpoint, db, names_the_order):
    shopper = Shopper("picnic", "speaker")
    order_id = shopper.numbers["picnic"] * names_the_order
    endpoint.script += [calls(("start_task", {"task": "refund", "order_id": order_id})), says("")]
    shopper.say("I want to return the blanket")
    shopper.say("yes")

    assert [item["name"] for item in shopper.tickets[0].items] == ["Picnic blanket"]


def test_one_remedy_in_place_of_another_is_not_called_no_change(endpoint, shopper):
    shopper.say("exchange the speaker for a new one")
    endpoint.script += [calls(("drop_task", {}), ("start_task", {"task": "refund", "items": ["speaker"]})), says("")]

    assert shopper.say("no, the money instead").text.startswith("Order")
    assert shopper.state.intents == ("refund",)


def test_a_note_is_acknowledged_once_and_loses_no_request_or_answer_beside_it(endpoint, shopper):
    note = calls(("remember", {"attribute": "shoe_size", "value": "44", "quote": "My shoe size is 44"}))
    endpoint.script += [note, says("Kim, at your service."), note, says("Duly noted.")]

    assert "Kim, at your service." in shopper.say("My shoe size is 44. Who am I talking to?").text
    assert "Duly noted" not in shopper.say("My shoe size is 44. Please cancel the sweater.").text
    assert shopper.state.proposal.intent == "cancel_order"


def test_talk_with_no_look_up_behind_it_does_not_contradict_the_engine(endpoint, shopper):
    endpoint.script += [says("Sorry, I am unable to cancel orders.")]

    assert shopper.say("cancel the sweater").text.startswith("Order")
