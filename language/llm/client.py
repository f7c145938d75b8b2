"""Ask the model: validate, send, retry what is worth retrying, and stop at the deadline."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.conf import settings

from language.llm import providers, transport
from language.llm.completion import Completion
from language.llm.errors import LLMError, Temporary, UnsupportedParameter
from language.llm.validation import validate

BACKOFF_SECONDS = (0.25, 1.0)


def configured() -> bool:
    return bool(settings.LLM_BASE_URL and settings.LLM_MODEL)


def complete(
    messages: Sequence[Mapping[str, Any]],
    *,
    max_tokens: int,
    deadline: float | None = None,
    on_text: Callable[[str], None] | None = None,
    **parameters: Any,
) -> Completion:
    """`deadline` is on the monotonic clock. `on_text` gets the text so far, which starts again after a retry."""
    if not configured():
        raise LLMError("No model is configured: set LLM_BASE_URL and LLM_MODEL.", "not_configured")
    validate(messages)
    deadline = deadline or time.monotonic() + settings.LLM_DEADLINE_SECONDS
    request = {
        "model": settings.LLM_MODEL,
        "messages": messages,
        "max_tokens": max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
        **parameters,
    }
    pauses = list(BACKOFF_SECONDS)
    while True:
        try:
            return _attempt(providers.adapt(settings.LLM_BASE_URL, request), deadline, on_text)
        except UnsupportedParameter as refusal:
            providers.remember_refusal(settings.LLM_BASE_URL, request["model"], refusal.name)
        except Temporary as failure:
            if not pauses:
                raise
            pause = max(failure.wait, pauses.pop(0) * random.uniform(0.75, 1.25))
            if time.monotonic() + pause >= deadline:
                raise
            time.sleep(pause)


def _attempt(request: dict[str, Any], deadline: float, on_text: Callable[[str], None] | None) -> Completion:
    completion = Completion()
    for chunk in transport.chunks(request, deadline):
        try:
            completion.add(chunk)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise LLMError("The answer is not a chat completion: check LLM_BASE_URL.", "malformed") from None
        if on_text:
            on_text(completion.text)
    if completion.finish_reason is None:
        raise Temporary("The answer broke off: check any proxy in front of the endpoint.", "cut_off")
    return completion
