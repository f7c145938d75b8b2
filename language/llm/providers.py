"""Where OpenAI-compatible providers differ: the parameters they take and the shapes of their errors."""

import re
from collections import defaultdict
from typing import Any

from language.llm.errors import ContextOverflow, EndpointFailure, LLMError, Temporary, UnsupportedParameter

OVERFLOW = re.compile(
    r"context_length_exceeded"  # OpenAI
    r"|maximum context length"  # DeepSeek, vLLM
    r"|range of input length"  # DashScope
    r"|input token count"  # Gemini
    r"|exceed_context_size_error",  # llama.cpp
    re.IGNORECASE,
)
BAD_KEY = re.compile(r"api.key", re.IGNORECASE)  # Gemini answers 400
NO_MODEL = re.compile(r"model.not.(exist|found)|supported (api )?model names", re.IGNORECASE)  # and so does DeepSeek
THROTTLE = re.compile(r"token-limit|Allocated quota")  # DashScope's per-minute limit has OpenAI's code for no credit
# By a word in the refusal. The first that occurs counts.
REMEDIES = {
    "reasoning_effort": 'set a reasoning_effort that it takes, such as LLM_PARAMETERS={"reasoning_effort": "none"}',
    "reasoning_content": "it wants its reasoning back, so turn thinking off in LLM_PARAMETERS",
    "thought_signature": "it wants each call's signature back, so check that no proxy drops extra_content",
    "enable-auto-tool-choice": "start vLLM with --enable-auto-tool-choice and a --tool-call-parser",
    "support tools": "check that LLM_MODEL can call tools",
}
# A request works without these, so one that an endpoint refuses by name is left out from then on.
OPTIONAL = ("max_tokens", "stream_options", "response_format", "temperature", "seed")

_refused: defaultdict[tuple[str, str], set[str]] = defaultdict(set)


def adapt(base_url: str, request: dict[str, Any]) -> dict[str, Any]:
    """The request without the parameters that this endpoint has refused for this model."""
    refused = _refused[base_url, request["model"]]
    adapted = {name: value for name, value in request.items() if name not in refused}
    # DeepSeek and Ollama silently ignore the newer name, while OpenAI refuses the older one aloud: so older first.
    if "max_tokens" in refused:
        adapted["max_completion_tokens"] = request["max_tokens"]
    return adapted


def remember_refusal(base_url: str, model: str, parameter: str) -> None:
    _refused[base_url, model].add(parameter)


def error_for(status: int, body: str, request: dict[str, Any], retry_after: str = "") -> LLMError:
    error = _classified(status, body, request, retry_after)
    error.provider_said = " ".join(body.split())
    return error


def _classified(status: int, body: str, request: dict[str, Any], retry_after: str) -> LLMError:
    if OVERFLOW.search(body) or status == 413:
        return ContextOverflow()
    if status in (401, 403) or (status == 400 and BAD_KEY.search(body)):
        return EndpointFailure(f"The endpoint refused the key ({status}): check LLM_API_KEY.", "unauthorised")
    if status == 402 or "Arrearage" in body:
        return EndpointFailure("The provider's account has run out of credit: top it up.", "no_credit")
    if status == 404 or (status == 400 and NO_MODEL.search(body)):
        remedy = "check that LLM_MODEL is still offered, and the path of LLM_BASE_URL"
        return EndpointFailure(f"No such model or path ({status}): {remedy}.", "not_found")
    wait = float(retry_after) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after) else 0.0
    if "insufficient_quota" in body and not THROTTLE.search(body):
        return Temporary("The account is over its quota: if that lasts a minute, top it up.", "no_credit", wait)
    if status == 429:
        return Temporary("The endpoint is busy (429): the account's rate limit may be too low.", "rate_limited", wait)
    if status == 408 or status >= 500:
        return Temporary(f"The endpoint is failing ({status}): see the provider's status or log.", "unavailable", wait)
    for name in OPTIONAL:
        if name in request and re.search(rf"\b{name}\b", body):
            return UnsupportedParameter(name)
    remedy = next(
        (remedy for word, remedy in REMEDIES.items() if word in body), "check LLM_PARAMETERS, or run `doctor`"
    )
    return LLMError(f"The endpoint refused the request ({status}): {remedy}.", "refused")
