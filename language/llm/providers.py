"""Where OpenAI-compatible providers differ: the parameters they take and the shapes of their errors."""

import re
from collections import defaultdict
from typing import Any

from language.llm.errors import ContextOverflow, LLMError, Temporary, UnsupportedParameter

OVERFLOW = re.compile(
    r"context_length_exceeded"  # OpenAI
    r"|maximum context length"  # DeepSeek, vLLM
    r"|range of input length"  # DashScope
    r"|exceed_context_size_error",  # llama.cpp
    re.IGNORECASE,
)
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
    if OVERFLOW.search(body) or status == 413:
        return ContextOverflow()
    if status in (401, 403):
        return LLMError(f"The endpoint refused the key ({status}): check LLM_API_KEY.", "unauthorised")
    if status == 402 or "insufficient_quota" in body:
        return LLMError("The provider's account has run out of credit: top it up.", "no_credit")
    if status == 404:
        return LLMError("No such model or path (404): check LLM_MODEL, and that LLM_BASE_URL ends in /v1.", "not_found")
    if status in (408, 429) or status >= 500:
        wait = float(retry_after) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after) else 0.0
        code = "rate_limited" if status == 429 else "unavailable"
        return Temporary(f"The endpoint is busy or failing ({status}): see the provider's status or log.", code, wait)
    for name in OPTIONAL:
        if name in request and re.search(rf"\b{name}\b", body):
            return UnsupportedParameter(name)
    return LLMError(f"The endpoint refused the request ({status}): check that LLM_MODEL can call tools.", "refused")
