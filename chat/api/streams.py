"""Server-sent events that hold no thread and no database connection while they wait.

The DRF view only authorises the request and leaves a `Stream` in the ASGI scope. `with_streams` lets Django finish,
then keeps the response open itself.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db import DatabaseError, InterfaceError, close_old_connections
from django.utils import timezone

from chat.api import rendering
from customers import api_tokens
from customers.api import PAGE_SIZE
from customers.identity import CustomerGone
from sessions_app import unread, wakeups
from sessions_app.models import Message, Session

SCOPE_KEY = "regulars.stream"
KEEP_ALIVE_SECONDS = 20
WATCH_SECONDS = 3
HEADERS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-store"), (b"x-accel-buffering", b"no")]

Event = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
App = Callable[[Event, Receive, Send], Awaitable[None]]
T = TypeVar("T")

_readers = ThreadPoolExecutor(3, thread_name_prefix="stream")
_open: set["Stream"] = set()


@dataclass(eq=False)
class Stream:
    session_id: str
    token_id: int
    after: int
    counts_as_seen: bool
    revision: int = -1
    draft: str | None = None
    ended: bool = False
    woken: asyncio.Event = field(default_factory=asyncio.Event)

    def wake(self, draft: str | None = None) -> None:
        self.draft = draft
        self.woken.set()

    def end(self) -> None:
        self.ended = True
        self.woken.set()

    def read(self, draft: str | None) -> str:
        """The events since the last read. The stream ends when its token or its session is gone."""
        token = api_tokens.usable(timezone.now()).filter(pk=self.token_id).first()
        sessions = Session.objects.select_related("customer").filter(customer__erasing_since=None)
        session = sessions.filter(pk=self.session_id).first()
        if token is None or session is None:
            self.ended = True
            return ""
        events = []
        if session.revision != self.revision:
            self.revision = session.revision  # before marking, which reads the session again
            while rows := list(session.messages.filter(pk__gt=self.after).order_by("pk")[:PAGE_SIZE]):
                shown = rendering.show_messages(session.customer, rows, token)
                events += [f"id: {each['id']}\n{_event('message', each)}" for each in shown]
                self.after = rows[-1].pk
                if self.counts_as_seen:
                    unread.mark_shown(session, rows)
            events.append(_event("session", rendering.show_session(session)))
        awaited = Message.objects.filter(session=session, pending=True)
        if draft is not None and session.handler == Session.Handler.ASSISTANT and awaited.exists():
            events.append(_event("draft", {"text": rendering.readable(session.customer, [draft], token)[0]}))
        return "".join(events)


def with_streams(app: App) -> App:
    watchers: list[asyncio.Task[None]] = []

    async def wrapped(scope: Event, receive: Receive, send: Send) -> None:
        async def send_unless_streaming(event: Event) -> None:
            if SCOPE_KEY not in scope:
                await send(event)

        await app(scope, receive, send_unless_streaming)
        if SCOPE_KEY in scope:
            if not watchers:
                watchers.append(asyncio.create_task(_watch()))
            await _serve(scope[SCOPE_KEY], receive, send)

    return wrapped


def end_all() -> None:
    for stream in _open:
        stream.end()


async def _serve(stream: Stream, receive: Receive, send: Send) -> None:
    loop = asyncio.get_running_loop()
    hang_up = asyncio.create_task(_end_on_disconnect(stream, receive))
    _open.add(stream)
    await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
    stream.wake()
    try:
        with wakeups.listening(stream.session_id, lambda draft: loop.call_soon_threadsafe(stream.wake, draft)):
            while not stream.ended:
                await send({"type": "http.response.body", "body": (await _next(stream)).encode(), "more_body": True})
    except (DatabaseError, InterfaceError, CustomerGone):
        pass  # the client reconnects, and resumes from its last event
    finally:
        _open.discard(stream)
        hang_up.cancel()
    await send({"type": "http.response.body", "body": b""})


async def _next(stream: Stream) -> str:
    try:
        await asyncio.wait_for(stream.woken.wait(), KEEP_ALIVE_SECONDS)
    except TimeoutError:
        return ": still here\n\n"
    stream.woken.clear()
    draft, stream.draft = stream.draft, None
    return "" if stream.ended else await _in_thread(stream.read, draft)


async def _end_on_disconnect(stream: Stream, receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    stream.end()


async def _watch() -> None:
    """Two queries for all streams find what no wake-up announced: Redis was down, or a token was revoked."""
    while True:
        await asyncio.sleep(WATCH_SECONDS)
        if streams := list(_open):
            with suppress(DatabaseError, InterfaceError):
                for stream in await _in_thread(_behind, streams):
                    stream.woken.set()


def _behind(streams: list[Stream]) -> list[Stream]:
    sessions = Session.objects.filter(pk__in={stream.session_id for stream in streams})
    revisions = {str(pk): revision for pk, revision in sessions.values_list("pk", "revision")}
    usable = set(
        api_tokens.usable(timezone.now())
        .filter(pk__in={stream.token_id for stream in streams})
        .values_list("pk", flat=True)
    )
    return [each for each in streams if each.token_id not in usable or revisions.get(each.session_id) != each.revision]


async def _in_thread(function: Callable[[Any], T], argument: Any) -> T:
    def call() -> T:
        try:
            return function(argument)
        finally:
            close_old_connections()

    return await asyncio.get_running_loop().run_in_executor(_readers, call)


def _event(name: str, data: dict[str, Any]) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
