"""One request to the endpoint, as a stream of chunks that ends by a deadline whatever the server does."""

import json
import threading
import time
from collections.abc import Iterable, Iterator
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import httpx
from django.conf import settings

from language import waiting
from language.llm.errors import DeadlinePassed, EndpointFailure, LLMError, Temporary
from language.llm.providers import error_for

LONGEST_ANSWER = 8_000_000  # characters on the wire
CONNECT_SECONDS = 5


def chunks(request: dict[str, Any], deadline: float) -> Iterator[dict[str, Any]]:
    """Keep-alives defeat a read timeout, so a thread reads while the caller waits on the clock."""
    arrived: SimpleQueue[dict[str, Any] | LLMError | None] = SimpleQueue()
    abandoned = threading.Event()

    def read() -> None:
        try:
            lines = _lines(request, deadline, abandoned)
            for chunk in _parse(lines):
                arrived.put(chunk)
            arrived.put(None)
            list(lines)  # a connection is used again only if its answer was read to the end
        except Exception as error:
            arrived.put(_explained(error))

    waiting.make_way()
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
    url = f"{settings.LLM_BASE_URL.rstrip('/')}/chat/completions"
    headers = {"Authorization": f"Bearer {settings.LLM_API_KEY or 'none'}"}
    timeout = httpx.Timeout(max(deadline - time.monotonic(), 0) + 1, connect=CONNECT_SECONDS)
    received, rest = 0, ""
    with _client().stream("POST", url, json=request, headers=headers, timeout=timeout) as response:
        if not response.is_success:
            body = next(response.iter_text(4096), "")
            raise error_for(response.status_code, body, request, response.headers.get("retry-after", ""))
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


def _explained(error: Exception) -> LLMError:
    if isinstance(error, LLMError):
        return error
    if isinstance(error, ValueError | TypeError):
        return EndpointFailure("The answer is not a chat completion: check LLM_BASE_URL.", "malformed")
    remedy = "check LLM_BASE_URL and any proxy variables"
    failure = Temporary(f"No connection to the endpoint ({type(error).__name__}): {remedy}.", "unreachable")
    failure.provider_said = str(error)
    return failure


@cache
def _client() -> httpx.Client:
    try:
        return httpx.Client(limits=httpx.Limits(max_connections=None), follow_redirects=True)
    except ValueError:
        raise EndpointFailure(
            "A proxy variable must start with http://, https:// or socks5://.", "unreachable"
        ) from None
