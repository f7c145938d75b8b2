"""Ask the model: validate, send, retry what is worth retrying, stop at the deadline, and rest after a failure."""

import logging
import random
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.conf import settings

from language.llm import providers, transport
from language.llm.completion import NORMAL_ENDS, Completion
from language.llm.errors import EndpointFailure, LLMError, Temporary, UnsupportedParameter
from language.llm.validation import validate

BACKOFF_SECONDS = (0.25, 1.0)
LONGEST_PAUSE_SECONDS = 5  # a customer is waiting, and the built-in reader can answer now
REST_SECONDS = 15.0
LONGEST_REST_SECONDS = 60.0
TRIAL = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Say OK."}]
logger = logging.getLogger(__name__)

_resting: dict[tuple[str, str], EndpointFailure] = {}


def configured() -> bool:
    return bool(settings.LLM_BASE_URL and settings.LLM_MODEL)


def available() -> bool:
    """Configured, and not resting after a failure."""
    return configured() and (settings.LLM_BASE_URL, settings.LLM_MODEL) not in _resting


def reply_limit() -> int:
    """The most tokens of any reply, reasoning included. They count towards CONTEXT_TOKENS."""
    return settings.LLM_REPLY_TOKENS or min(settings.CONTEXT_TOKENS // 8, 2048)


def complete(
    messages: Sequence[Mapping[str, Any]],
    *,
    deadline: float | None = None,
    on_text: Callable[[str], None] | None = None,
    **parameters: Any,
) -> Completion:
    """A reply that ended normally, or LLMError. `deadline` is on the monotonic clock.

    With LLM_DRAFTS, `on_text` gets the text so far, which starts again after a retry. Without, it gets only the whole
    text, because reasoning with no opening tag looks like a reply until it ends.
    """
    if not configured():
        raise LLMError("No model is configured: set LLM_BASE_URL and LLM_MODEL.", "not_configured")
    validate(messages)
    request = _request(messages, **parameters)
    endpoint = (settings.LLM_BASE_URL, request["model"])
    if failure := _resting.get(endpoint):
        raise LLMError(f"The endpoint is resting after a failure. {failure}", "resting")
    try:
        completion = _ask(request, deadline, on_text if settings.LLM_DRAFTS else None)
    except EndpointFailure as failure:
        if _resting.setdefault(endpoint, failure) is failure:
            logger.warning("The model rests until it answers again. %s", failure)
            threading.Thread(target=_rest, args=[endpoint, failure.wait], name="llm-rest", daemon=True).start()
        raise
    if on_text and not settings.LLM_DRAFTS and not completion.calls:
        on_text(completion.text)
    return completion


def _request(messages: Sequence[Mapping[str, Any]], **parameters: Any) -> dict[str, Any]:
    request = {
        "model": settings.LLM_MODEL,
        "messages": messages,
        "max_tokens": reply_limit(),
        "stream": True,
        "stream_options": {"include_usage": True},
        **parameters,
    }
    small = settings.LLM_SMALL_PARAMETERS if request["model"] != settings.LLM_MODEL else None
    request |= settings.LLM_PARAMETERS if small is None else small
    return {name: value for name, value in request.items() if value is not None}


def _rest(endpoint: tuple[str, str], wait: float) -> None:
    """Tries the endpoint with a request of our own, so that no customer waits to find that it is still down."""
    base_url, model = endpoint
    pause = REST_SECONDS
    try:
        while True:
            time.sleep(min(max(pause, wait), LONGEST_REST_SECONDS))
            if base_url != settings.LLM_BASE_URL:
                return
            try:
                _ask(_request(TRIAL, model=model), None, None)
            except EndpointFailure as failure:
                _resting[endpoint], pause, wait = failure, min(pause * 2, LONGEST_REST_SECONDS), failure.wait
                continue
            except LLMError:
                pass  # it is up, though it did not like the question
            return
    finally:
        del _resting[endpoint]


def _ask(request: dict[str, Any], deadline: float | None, on_text: Callable[[str], None] | None) -> Completion:
    deadline = deadline or time.monotonic() + settings.LLM_DEADLINE_SECONDS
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
            if time.monotonic() + pause >= deadline or pause > LONGEST_PAUSE_SECONDS:
                raise
            time.sleep(pause)


def _attempt(request: dict[str, Any], deadline: float, on_text: Callable[[str], None] | None) -> Completion:
    completion = Completion()
    for chunk in transport.chunks(request, deadline):
        try:
            completion.add(chunk)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise EndpointFailure("The answer is not a chat completion: check LLM_BASE_URL.", "malformed") from None
        if on_text and completion.finish_reason in (None, *NORMAL_ENDS):
            on_text(completion.draft)
    if completion.finish_reason not in NORMAL_ENDS:
        raise _abnormal_end(completion)
    return completion


def _abnormal_end(completion: Completion) -> LLMError:
    """Only an end that says the server failed makes it rest: one customer's message must not rest it for all."""
    if completion.finish_reason is None:
        return Temporary("The answer broke off: check any proxy in front of the endpoint.", "cut_off")
    if completion.finish_reason in ("insufficient_system_resource", "aborted", "abort", "error"):
        return Temporary("The provider gave up on the reply: see its status or log.", "cut_off")
    if completion.finish_reason in ("length", "max_tokens"):
        cause = "The model spent its tokens on reasoning" if completion.reasoned else "The reply was cut short"
        return LLMError(f"{cause}: raise LLM_REPLY_TOKENS, or turn thinking off in LLM_PARAMETERS.", "cut_short")
    return LLMError("The provider stopped the reply, most likely with its content filter.", "filtered")
