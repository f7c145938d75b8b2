from decimal import Decimal

import pytest
from django.urls import reverse
from prometheus_client.parser import text_string_to_metric_families

from chat.traces.models import Trace
from memory import editing
from memory.models import UserMemory
from tests.scripted_llm import calls, responds, says


def page(client, reply):
    return client.get(reverse("admin:traces_trace_change", args=[reply["id"]]))


def test_with_no_model_a_trace_shows_the_commands_and_no_context_is_made(chat, staff, make_order):
    order = make_order("shipped")
    html = page(staff("support"), chat.say("Where are my boots?")["reply"]).text
    assert f"Start(track_order, order {order.number} item 1" in html
    assert "no context was assembled" in html
    assert Trace.objects.values_list("tokens", "requests").get() == (0, [])


def test_the_trace_of_a_masked_memory_shows_no_text_and_claims_no_empty_list(chat, staff, settings):
    settings.TRACE_CONTEXT = True
    reply = chat.say("I'm allergic to latex")["reply"]
    editing.mask(UserMemory.objects.get(), None)
    html = page(staff("support"), reply).text
    assert "were removed" in html and "Remember(" in html
    assert "latex" not in html and "None." not in html


def test_staff_see_why_a_reply_was_what_it_was(chat, staff, make_order, settings):
    settings.TRACE_CONTEXT = True
    order = make_order("shipped")
    chat.say("I'm allergic to latex")
    reply = chat.say("Where are my boots? <b>Ring</b> +44 7911 123456")["reply"]
    support = staff("support")
    html = page(support, reply).content.decode()
    for shown in ("block-constraints", "latex", order.number, "current_step", "nothing was sent"):
        assert shown in html
    assert "<b>Ring" not in html
    assert "7911 123456" not in html
    assert support.get(reverse("admin:traces_trace_changelist")).status_code == 200
    assert page(staff("compliance"), reply).status_code == 403


def test_the_page_says_when_and_why_the_model_did_not_answer(endpoint, chat, staff):
    endpoint.script += [calls(("list_tickets", {})), *[responds(413)] * 2]
    html = page(staff("support"), chat.say("Where are my boots?")["reply"]).content.decode()
    for shown in ("Overran", "commands were used", "Request 3 to scripted", "not reported"):
        assert shown in html


@pytest.mark.parametrize(
    ("usage", "recorded"),
    [
        (None, (None, None, None)),
        ({"prompt_tokens": 1000, "completion_tokens": 10}, (1000, None, Decimal("0.002080"))),
        (
            {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_cache_hit_tokens": 800},
            (1000, 800, Decimal("0.000880")),
        ),
    ],
)
def test_cost_follows_what_the_provider_reported(endpoint, settings, chat, usage, recorded):
    settings.LLM_INPUT_PRICE, settings.LLM_CACHED_PRICE, settings.LLM_OUTPUT_PRICE = 2.0, 0.5, 8.0
    endpoint.default = says("Hello.", usage=usage)
    chat.say("Tell me about your shop")
    assert Trace.objects.values_list("prompt_tokens", "cached_tokens", "cost").get() == recorded


def test_metrics_need_their_token(client, settings, chat):
    settings.TRACE_CONTEXT = True
    chat.say("Where are my boots?")
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "open sesame"
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
    text = client.get("/metrics", headers={"Authorization": "Bearer open sesame"}).content.decode()
    samples = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(text) for s in f.samples}
    assert samples["regulars_turns_5m", "builtin"] == samples["regulars_open_sessions", "assistant"] == 1
    assert samples["regulars_tokens_5m", "context"] == Trace.objects.get().tokens
