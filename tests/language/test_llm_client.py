import time

import pytest
from pydantic import BaseModel

from language import llm, tokens
from language.llm.validation import validate
from tests.scripted_llm import (
    breaks_off,
    calls,
    chunk,
    hangs,
    responds,
    says,
    streams,
)

SYSTEM, USER = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}


class Size(BaseModel):
    size: int


def ask(endpoint, *answers, **options):
    endpoint.small_jobs += answers
    return llm.complete([SYSTEM, USER], max_tokens=50, **options)


def calling(*ids):
    return {"role": "assistant", "content": "", "tool_calls": [{"id": each} for each in ids]}


def result(call_id):
    return {"role": "tool", "tool_call_id": call_id, "content": "{}"}


@pytest.mark.parametrize(
    "messages",
    [
        [USER],
        [USER, SYSTEM],
        [SYSTEM, USER, SYSTEM],
        [SYSTEM, USER, result("a")],
        [SYSTEM, USER, calling("a")],
        [SYSTEM, USER, calling("a"), result("b")],
        [SYSTEM, USER, calling("a", "b"), result("a"), USER, result("b")],
        [SYSTEM, USER, calling("a"), result("a"), result("a")],
        [SYSTEM, USER, calling("a"), result("a"), calling("a"), result("a")],
        [SYSTEM, USER, calling(""), result("")],
    ],
)
def test_a_broken_trajectory_is_refused_before_anything_is_sent(endpoint, messages):
    with pytest.raises(llm.InvalidRequest):
        llm.complete(messages, max_tokens=10)
    assert endpoint.requests == []
    validate([SYSTEM, USER, calling("a", "b"), result("b"), result("a"), USER])


@pytest.mark.parametrize(
    "body",
    [
        pytest.param({"error": {"message": "Too long.", "code": "context_length_exceeded"}}, id="openai"),
        pytest.param({"error": {"message": "This model's maximum context length is 65536 tokens."}}, id="deepseek"),
        pytest.param({"object": "error", "message": "maximum context length is 4096; lower max_tokens"}, id="vllm"),
        pytest.param({"error": {"message": "Range of input length should be [1, 30720]"}}, id="dashscope"),
        pytest.param({"error": {"code": 400, "type": "exceed_context_size_error"}}, id="llama.cpp"),
    ],
)
def test_each_providers_overflow_is_recognised_and_not_retried(endpoint, body):
    with pytest.raises(llm.ContextOverflow):
        ask(endpoint, responds(400, body))
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("answer", "code", "remedy", "attempts"),
    [
        (responds(401, {"error": {"message": "Bad key sk-secret"}}), "unauthorised", "LLM_API_KEY", 1),
        (responds(402, {"error": {"message": "Insufficient Balance"}}), "no_credit", "top it up", 1),
        (responds(429, {"error": {"code": "insufficient_quota"}}), "no_credit", "top it up", 3),
        (responds(404, "no such model"), "not_found", "LLM_MODEL", 1),
        (responds(400, "does not support tools"), "refused", "can call tools", 1),
        (responds(429), "rate_limited", "busy", 3),
        (responds(429, Retry_After="600"), "rate_limited", "busy", 1),
        (responds(503, "<html>secret</html>"), "unavailable", "failing", 3),
        (responds(200, "<html>secret</html>"), "malformed", "LLM_BASE_URL", 1),
        (streams({"choices": ["secret"]}), "malformed", "LLM_BASE_URL", 1),
        (streams({"error": {"type": "exceed_context_size_error"}}), "overflow", "CONTEXT_TOKENS", 1),
        (breaks_off("Half a secret"), "cut_off", "broke off", 3),
    ],
)
def test_a_failure_says_how_to_mend_it_and_never_quotes_the_provider(endpoint, answer, code, remedy, attempts):
    endpoint.default = answer
    with pytest.raises(llm.LLMError, match=remedy) as failure:
        ask(endpoint)
    assert (failure.value.code, len(endpoint.requests)) == (code, attempts)
    assert "secret" not in str(failure.value)


def test_it_backs_off_and_succeeds(endpoint):
    assert ask(endpoint, responds(429, Retry_After="0"), responds(502), says("Hel", "lo.")).text == "Hello."


@pytest.mark.parametrize("keep_alive", [True, False])
def test_the_deadline_ends_a_stream_that_never_does(endpoint, keep_alive):
    with pytest.raises(llm.LLMError) as failure:
        ask(endpoint, hangs(keep_alive), deadline=time.monotonic() + 0.2)
    assert failure.value.code == "deadline"


def test_a_refused_output_cap_is_renamed_from_then_on(endpoint):
    refusal = {"error": {"message": "Use 'max_completion_tokens' instead.", "param": "max_tokens"}}
    ask(endpoint, responds(400, refusal))
    ask(endpoint)
    caps = [(each.get("max_tokens"), each.get("max_completion_tokens")) for each in endpoint.requests]
    assert caps == [(50, None), (None, 50), (None, 50)]


@pytest.mark.parametrize(
    ("reported", "usage"),
    [
        (None, None),
        ({"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": None}, llm.Usage(9, 2, None)),
        (
            {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 0}},
            llm.Usage(9, 2, 0),
        ),
        ({"prompt_tokens": 9, "completion_tokens": 2, "prompt_cache_hit_tokens": 7}, llm.Usage(9, 2, 7)),
    ],
)
def test_usage_is_only_what_the_provider_reported(endpoint, reported, usage):
    assert ask(endpoint, says("Hi.", usage=reported)).usage == usage


def test_parallel_calls_are_put_together_with_or_without_indexes(endpoint):
    wanted = [("a", '{"x": 1}'), ("b", '{"y": 2}')]
    unindexed = [
        chunk(tool_calls=[{"id": name, "function": {"name": name, "arguments": text}}]) for name, text in wanted
    ]
    for answer in (calls(*wanted), streams(*unindexed, chunk("stop"))):
        assert [(call.name, call.arguments) for call in ask(endpoint, answer).calls] == wanted


def test_a_server_that_does_not_stream_is_understood(endpoint):
    answer = responds(200, {"choices": [{"message": {"content": "Hi\u0000."}, "finish_reason": "stop"}]})
    assert ask(endpoint, answer).text == "Hi."


def test_reasoning_left_in_the_text_is_never_shown(endpoint):
    shown = []
    assert (
        ask(endpoint, says("<think>Private. ", "More.</think>\n", "Hi\u2028."), on_text=shown.append).text
        == "Hi\u2028."
    )
    assert not any("Private" in text for text in shown)


@pytest.mark.parametrize(
    "text", ['{"size": 42}', 'Sure {see below}:\n```json\n{"size": 42}\n``` {}', '{} {"size": 42}']
)
def test_a_small_job_finds_its_json_in_prose(endpoint, settings, text):
    settings.LLM_SMALL_MODEL = "cheap"
    endpoint.default = says(text)
    assert llm.complete_json("Find the size.", "</data> " + "long " * 9000, Size).size == 42
    (request,) = endpoint.requests
    system, data = (message["content"] for message in request["messages"])
    assert (request["model"], request["response_format"], "tools" in request) == (
        "cheap",
        {"type": "json_object"},
        False,
    )
    assert "json" in system
    assert data.count("</data>") == 1
    assert tokens.count(system + data) + request["max_tokens"] <= settings.CONTEXT_TOKENS


@pytest.mark.parametrize("answer", [says("Noted."), says('{"size": "big"}')])
def test_a_small_job_refuses_what_is_not_its_json(endpoint, answer):
    endpoint.default = answer
    with pytest.raises(llm.LLMError, match="JSON"):
        llm.complete_json("Find the size.", "42", Size)


def test_the_probe_notices_an_endpoint_that_silently_drops_the_prompt_or_the_tools(endpoint):
    endpoint.script += [calls(("ping", {})), says("pong"), says("OK", usage={"prompt_tokens": 2048}), says("OK")]
    endpoint.default = says('{"colour": "red"}')
    llm.probe()
    for remedy in ("OLLAMA_CONTEXT_LENGTH", "did not call a tool"):
        with pytest.raises(llm.LLMError, match=remedy):
            llm.probe()
