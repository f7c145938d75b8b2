"""Django's SQLite back end, with writers served in the order they came.

SQLite's own waiters poll, and sleep longer the longer they have waited, so under load newcomers overtake them.
"""

import sqlite3
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE", "VACUUM")


class WriterQueue:
    """One for each database file in a process."""

    def __init__(self, path: str, timeout: float) -> None:
        self.timeout = timeout
        self.guard = threading.Lock()
        self.waiting: deque[threading.Event] = deque()  # the first is writing
        # An empty database, used as a lock between processes. A writer holds it while it waits for the real one, so
        # that an import in another process cannot begin its next transaction first.
        self.turnstile = sqlite3.connect(f"{path}-turn", timeout, isolation_level=None, check_same_thread=False)
        self.turnstile.execute("PRAGMA journal_mode=MEMORY")

    def join(self) -> threading.Event:
        """Waits to be first, and returns the place to `leave`."""
        place = threading.Event()
        with self.guard:
            self.waiting.append(place)
            self.waiting[0].set()
        try:
            if not place.wait(self.timeout):
                raise OperationalError("database is locked")
        except BaseException:
            self.leave(place)
            raise
        return place

    def leave(self, place: threading.Event) -> None:
        with self.guard:
            self.waiting.remove(place)
            if self.waiting:
                self.waiting[0].set()


_queues: dict[str, WriterQueue] = {}


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.place: threading.Event | None = None
        self.execute_wrappers.append(self.write_in_turn)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection, path = super().get_new_connection(conn_params), str(conn_params["database"])
        self.writers = _queues.get(path) or _queues.setdefault(path, WriterQueue(path, conn_params["timeout"]))
        return connection

    def write_in_turn(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        if self.place or not sql.startswith(WRITES):
            return execute(sql, *arguments)
        self.place = self.writers.join()
        try:
            with self.wrap_database_errors:
                self.writers.turnstile.execute("BEGIN IMMEDIATE")
                try:
                    return execute(sql, *arguments)
                finally:
                    self.writers.turnstile.rollback()
        finally:
            self.leave_if_done()

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self.leave_if_done()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self.leave_if_done()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self.leave()

    def leave_if_done(self) -> None:
        if not (self.connection and self.connection.in_transaction):
            self.leave()

    def leave(self) -> None:
        if self.place:
            self.writers.leave(self.place)
            self.place = None
