"""Requests start in the order they came, a few at a time.

Python runs one thread at a time, so starting more only makes each slower, by an amount that is a matter of luck. A
request gives up its place when it ends, when it begins to wait for an outside service, or when no request at all
has ended for a second.
"""

import asyncio
from functools import partial
from typing import Any

from celery import Task

from chat.api.streams import App, Event, Receive, Send
from jobs.models import Queue
from language import waiting

PLACES = 4
STANDSTILL_SECONDS = 1.0


class Admission:
    loop: asyncio.AbstractEventLoop

    def __init__(self, app: App) -> None:
        self.app, self.places, self.moved_at = app, asyncio.Semaphore(PLACES), float("-inf")

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        if scope.get("path") == "/healthz":
            return await self.app(scope, receive, send)
        self.loop = loop = asyncio.get_running_loop()
        await self.places.acquire()
        held = True
        timer: asyncio.TimerHandle

        def leave() -> None:
            nonlocal held
            if held:
                held = False
                timer.cancel()
                self.places.release()

        def leave_at_a_standstill() -> None:
            nonlocal timer
            if loop.time() - self.moved_at >= STANDSTILL_SECONDS:
                leave()
            else:
                timer = loop.call_at(self.moved_at + STANDSTILL_SECONDS, leave_at_a_standstill)

        timer = loop.call_later(STANDSTILL_SECONDS, leave_at_a_standstill)
        hook = waiting.on_wait.set(partial(loop.call_soon_threadsafe, leave))
        try:
            return await self.app(scope, receive, send)
        finally:
            waiting.on_wait.reset(hook)
            self.moved_at = loop.time()  # also if it had no place, or one standstill would set off the next
            leave()

    def hold_back(self, task: Task, **signal: Any) -> None:
        """A task that shares the server's process starts after the requests that are waiting, unless it is urgent."""
        if self.places.locked() and task.request.delivery_info["routing_key"] != Queue.URGENT:
            asyncio.run_coroutine_threadsafe(self._reach_the_front(), self.loop).result()

    async def _reach_the_front(self) -> None:
        await self.places.acquire()
        self.places.release()
