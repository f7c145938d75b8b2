"""One request to the endpoint, as a stream of chunks that ends by a deadline whatever the server does."""

import json
import threading
import time
from collections.abc import Iterable, Iterator
from functools import cache
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

from django.conf import settings

from language.llm.errors import DeadlinePassed, LLMError, Temporary
from language.llm.providers import error_for

if TYPE_CHECKING:
    from openai import OpenAI

LONGEST_ANSWER = 8_000_000  # characters on the wire


def chunks(request: dict[str, Any], deadline: float) -> Iterator[dict[str, Any]]:
    """Keep-alives defeat a read timeout, so a thread reads while the caller waits on the clock."""
    arrived: SimpleQueue[dict[str, Any] | LLMError | None] = SimpleQueue()
    abandoned = threading.Event()

    def read() -> None:
        try:
            for chunk in _parse(_lines(request, deadline, abandoned)):
                arrived.put(chunk)
            arrived.put(None)
        except Exception as error:
            arrived.put(_explained(error, request))

    threading.Thread(target=read, name="llm-reader", daemon=True).start()
    try:
        while (remaining := deadline - time.monotonic()) > 0:
            item = arrived.get(timeout=remaining)
            if item is None:
                return
            if isinstance(item, LLMError):
                raise item
            if item.get("error"):
                raise error_for(500, json.dumps(item["error"]), request)
            yield item
        raise DeadlinePassed
    except Empty:
        raise DeadlinePassed from None
    finally:
        abandoned.set()


def _lines(request: dict[str, Any], deadline: float, abandoned: threading.Event) -> Iterator[str]:
    completions = _client(settings.LLM_BASE_URL, settings.LLM_API_KEY).chat.completions
    timeout = max(deadline - time.monotonic(), 0) + 1
    received, rest = 0, ""
    with completions.with_streaming_response.create(**request, timeout=timeout) as response:
        # Not iter_lines(), which also breaks at U+2028 inside a JSON string.
        for text in response.iter_text():
            received += len(text)
            if abandoned.is_set() or received > LONGEST_ANSWER:
                return
            *lines, rest = (rest + text).split("\n")
            yield from lines
    yield rest


def _parse(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Server-sent events, or one plain JSON document from a server that does not stream."""
    plain = []
    for line in lines:
        if line.startswith("data:"):
            data = line.removeprefix("data:").strip()
            if data == "[DONE]":
                return
            if data:
                yield dict(json.loads(data))
        elif not line.startswith((":", "event:", "id:", "retry:")):
            plain.append(line)
    if document := "".join(plain).strip():
        yield dict(json.loads(document))


def _explained(error: Exception, request: dict[str, Any]) -> LLMError:
    from openai import APIStatusError

    if isinstance(error, APIStatusError):
        return error_for(error.status_code, str(error.body), request, error.response.headers.get("retry-after", ""))
    if isinstance(error, ValueError | TypeError):
        return LLMError("The answer is not a chat completion: check LLM_BASE_URL.", "malformed")
    return Temporary(f"No connection to the endpoint ({type(error).__name__}): check LLM_BASE_URL.", "unreachable")


@cache
def _client(base_url: str, api_key: str) -> "OpenAI":
    # Imported late: it takes most of a second, and a shop without a model never needs it.
    from openai import OpenAI

    return OpenAI(base_url=base_url, api_key=api_key or "none", max_retries=0)
