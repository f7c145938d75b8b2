import json
import re
import shlex
import time
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given
from hypothesis import strategies as st

from config.management.commands import doctor
from config.services import free_port
from config.settings.llm import _parameters
from language import llm
from language.llm import client, transport
from tests import scripted_providers as scripted
from tests.live import wait_for
from tests.scripted_llm import chunk, hangs, responds, says, streams
from tests.scripted_providers import THOUGHT

MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
TOOLS = [{"type": "function", "function": {"name": "ping"}}]
PROVIDERS = {
    "OpenAI": scripted.openai,
    "DeepSeek": scripted.deepseek,
    "Qwen": scripted.qwen,
    "Gemini": scripted.gemini,
    "Ollama": scripted.ollama(),
    "vLLM": scripted.vllm,
}


def follow_the_recipe(name, settings):
    page = (Path(__file__).parents[2] / "docs/models.md").read_text("utf-8")
    exports = re.findall(r"^export (.*)", page.split(f"### {name}\n")[1].split("\n#")[0], re.MULTILINE)
    values = dict(word.split("=", 1) for line in exports for word in shlex.split(line))
    settings.LLM_MODEL, settings.LLM_DRAFTS = values.pop("LLM_MODEL"), False
    del values["LLM_BASE_URL"]
    for setting, value in values.items():
        assert hasattr(settings, setting)
        setattr(settings, setting, json.loads(value))


def failure_of(call):
    with pytest.raises(llm.LLMError) as failure:
        call()
    return failure.value.code


@pytest.mark.parametrize("name", PROVIDERS)
def test_each_documented_recipe_passes_the_doctor_under_one_reply_limit(endpoint, settings, name):
    endpoint.default = PROVIDERS[name]
    follow_the_recipe(name, settings)
    assert "completes a tool round" in doctor.endpoint()
    assert llm.complete(MESSAGES, temperature=0, seed=0).text == "It said pong."
    assert {each.get("max_tokens") or each["max_completion_tokens"] for each in endpoint.requests} == {
        llm.reply_limit()
    }


@pytest.mark.parametrize(
    ("answer", "changes", "cause"),
    [
        (scripted.openai, {}, '"reasoning_effort": "none".*Function tools with'),
        (scripted.deepseek, {"LLM_MODEL": "deepseek-chat"}, "LLM_MODEL is still offered.*Model Not Exist"),
        (scripted.qwen, {}, "spent its tokens on reasoning"),
        (scripted.QWEN_THROTTLE, {}, "rate limit"),
        (scripted.gemini, {}, "raise LLM_REPLY_TOKENS"),
        (scripted.refuses("API key hush not valid"), {"LLM_API_KEY": "hush"}, r"LLM_API_KEY.*key \[key\] not"),
        (scripted.ollama(), {}, "spent its tokens on reasoning"),
        (scripted.ollama(2048), {"LLM_PARAMETERS": {"reasoning_effort": "none"}}, "OLLAMA_CONTEXT_LENGTH"),
        (scripted.vllm, {}, "unset LLM_DRAFTS"),
        (scripted.refuses('"auto" tool choice requires --enable-auto-tool-choice'), {}, "start vLLM with"),
        (scripted.deepseek, {"LLM_SMALL_MODEL": "deepseek-chat"}, "LLM_SMALL_MODEL.*Model Not Exist"),
    ],
)
def test_without_its_recipe_the_doctor_names_the_cause(endpoint, settings, answer, changes, cause):
    endpoint.default = answer
    for setting, value in changes.items():
        setattr(settings, setting, value)
    with pytest.raises(doctor.Unwell, match=cause):
        doctor.endpoint()


def test_reasoning_goes_back_with_its_call_even_when_empty(endpoint, settings):
    settings.LLM_REPLY_TOKENS = 1000
    for answer, reasoning in [(scripted.deepseek, ""), (scripted.qwen, THOUGHT)]:
        endpoint.default = answer
        llm.probe()
        assert scripted.its_calls(endpoint.turns[-1])[0]["reasoning_content"] == reasoning


def test_what_we_have_never_heard_of_is_attached_too(endpoint):
    endpoint.script += [
        streams(
            chunk(role="assistant", details=[1], vendor={"a": 1}),
            chunk(details=[2], vendor={"b": 2}, nothing=None, tool_calls=[scripted.CALL | {"seal": "x"}]),
            chunk("tool_calls"),
        )
    ]
    completion = llm.complete(MESSAGES, tools=TOOLS)
    assert completion.attached == {"details": [1, 2], "vendor": {"a": 1, "b": 2}}
    assert completion.calls[0].attached == {"seal": "x"}


def test_parameters_can_be_left_out_and_differ_for_the_small_model(endpoint, settings):
    settings.LLM_PARAMETERS, settings.LLM_SMALL_PARAMETERS = {"temperature": None, "top_k": 1}, {}
    llm.complete(MESSAGES, temperature=0)
    llm.complete(MESSAGES, temperature=0, model="cheap")
    assert [each.keys() & {"temperature", "top_k"} for each in endpoint.requests] == [{"top_k"}, {"temperature"}]


@pytest.mark.parametrize("text", ["reasoning_effort=none", "[]", '{"max_tokens": 9}'])
def test_unusable_parameters_are_refused_by_name(text):
    with pytest.raises(ImproperlyConfigured, match="LLM_PARAMETERS"):
        _parameters("LLM_PARAMETERS", text)


@pytest.mark.parametrize(
    ("end", "code", "rests"),
    [
        ("length", "cut_short", False),
        ("content_filter", "filtered", False),
        ("RECITATION", "filtered", False),
        ("insufficient_system_resource", "cut_off", True),
        ("aborted", "cut_off", True),
    ],
)
def test_nothing_is_shown_of_a_reply_that_did_not_end_normally(endpoint, settings, end, code, rests):
    settings.LLM_DRAFTS, shown = False, []
    endpoint.default = streams(chunk(content="One sentence. And"), chunk(end), chunk("stop"))
    assert failure_of(lambda: llm.complete(MESSAGES, on_text=shown.append)) == code
    assert (shown, llm.available()) == ([], not rests)


def test_reasoning_with_no_opening_tag_is_never_a_draft(endpoint, settings):
    settings.LLM_DRAFTS, shown = False, []
    endpoint.small_jobs += [says("Hi."), scripted.vllm]
    for _ in range(2):
        llm.complete(MESSAGES, on_text=shown.append)
    assert shown == ["Hi.", "It said pong."]


@given(st.sampled_from(["think", "thought"]), st.sets(st.integers(0, 70)))
def test_tagged_reasoning_is_in_no_draft_wherever_the_stream_is_cut(tag, cuts):
    text, completion = f"<{tag}>{THOUGHT}</{tag}>\nIt is < 5 kg.", llm.Completion()
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        completion.add(chunk(content=text[start:end]))
        assert "It is < 5 kg.".startswith(completion.draft)
    assert completion.text == "It is < 5 kg."


def test_after_a_failure_nobody_waits_for_the_endpoint(endpoint):
    endpoint.default = hangs()
    assert failure_of(lambda: llm.complete(MESSAGES, deadline=time.monotonic() + 0.1)) == "deadline"
    endpoint.default = says("Back.")
    assert not llm.available()
    assert failure_of(lambda: llm.complete(MESSAGES)) == "resting"


def test_a_request_of_our_own_finds_that_it_is_back(endpoint, monkeypatch):
    monkeypatch.setattr(client, "REST_SECONDS", 0.01)
    endpoint.small_jobs += [responds(401)] * 3
    assert failure_of(lambda: llm.complete(MESSAGES)) == "unauthorised"
    wait_for(llm.available)
    assert [each["messages"] for each in endpoint.requests] == [MESSAGES, *[client.TRIAL] * 3]
    assert llm.complete(MESSAGES).text


@pytest.mark.parametrize(("scheme", "remedy"), [("socks5", "No connection"), ("socks", "must start with")])
def test_a_socks_proxy_is_used_and_a_misspelt_one_is_named(endpoint, monkeypatch, scheme, remedy):
    for name in ("no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{free_port()}")
    monkeypatch.setattr(transport, "_client", transport._client.__wrapped__)
    with pytest.raises(llm.LLMError, match=remedy):
        llm.complete(MESSAGES)
    assert endpoint.requests == []
