"""Reads a request's whole body before it gets a thread, so that a stalled upload holds none.

Django reads only as much as Content-Length says, so this also gives a chunked body its length.
"""

import asyncio
import json
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from django.conf import settings

from chat.api.streams import App, Event, Receive, Send

SLOWEST_BYTES_A_SECOND = 1000
IN_MEMORY_BYTES = 2**20
FRAMING = (b"content-length", b"transfer-encoding")


def with_whole_bodies(app: App) -> App:
    async def wrapped(scope: Event, receive: Receive, send: Send) -> None:
        framing = {name: value for name, value in scope.get("headers", ()) if name in FRAMING}
        # What is too large is refused by `refuse_unusable_requests`, from its length alone.
        if not framing or int(framing.get(b"content-length", 0)) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return await app(scope, receive, send)
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as body:
            try:
                length = await _read(receive, body)
            except ConnectionAbortedError:
                return None
            except TimeoutError:
                limit = settings.REQUEST_SILENCE_SECONDS
                return await _refuse(send, 408, f"The request's body stalled for longer than the limit of {limit:g} s.")
            except OSError:
                with suppress(OSError):
                    body.close()  # or leaving the block would try the same write again
                return await _refuse(send, 503, "The disk is full. Send the same request again shortly.")
            others = [(name, value) for name, value in scope["headers"] if name not in FRAMING]
            scope["headers"] = [*others, (b"content-length", b"%d" % length)]

            async def replay() -> Event:
                return {"type": "http.request", "body": body.read(IN_MEMORY_BYTES), "more_body": body.tell() < length}

            return await app(scope, replay, send)

    return wrapped


async def _read(receive: Receive, body: IO[bytes]) -> int:
    """Each byte earns a little more time, so a slow line gets through and a trickle does not."""
    now, silence = asyncio.get_running_loop().time, settings.REQUEST_SILENCE_SECONDS
    deadline, length, more = now() + silence, 0, True
    while more and length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        async with asyncio.timeout_at(deadline):
            event = await receive()
        if event["type"] == "http.disconnect":
            raise ConnectionAbortedError
        written, more = body.write(event.get("body", b"")), event.get("more_body", False)
        length += written
        deadline = min(deadline + written / SLOWEST_BYTES_A_SECOND, now() + silence)
    body.seek(0)
    return length


async def _refuse(send: Send, status: int, detail: str) -> None:
    body = json.dumps({"detail": detail}).encode()
    headers = [
        (b"content-type", b"application/json"),
        (b"content-length", b"%d" % len(body)),
        (b"connection", b"close"),
    ]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
