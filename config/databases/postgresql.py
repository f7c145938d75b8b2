"""A PostgreSQL that is frozen or cut off closes nothing, so its queries would wait for ever. This ends them.

A slow query is left alone: only if the server also fails to answer a new connection are the open ones cut.
"""

import logging
import socket
import threading
import time
from contextlib import suppress
from typing import Any, Self
from weakref import WeakSet

import psycopg
from psycopg.errors import ConnectionTimeout
from psycopg.pq import TransactionStatus

LOOK_SECONDS = 1.5
logger = logging.getLogger(__name__)

_guard = threading.Lock()
_open: dict[str, WeakSet["WatchedConnection"]] = {}


class WatchedConnection(psycopg.Connection):
    @classmethod
    def connect(cls, conninfo: str = "", **options: Any) -> Self:
        connection = super().connect(conninfo, **options)
        server = f"{connection.info.host}:{connection.info.port}"
        with _guard:
            if server not in _open:
                _open[server] = WeakSet()
                threading.Thread(target=_watch, args=[server, conninfo, options], name="postgres", daemon=True).start()
            _open[server].add(connection)
        return connection


def _watch(server: str, conninfo: str, options: dict[str, Any]) -> None:
    busy_before: set[int] = set()
    while True:
        time.sleep(LOOK_SECONDS)
        busy = {id(each) for each in _connections(server) if each.info.transaction_status == TransactionStatus.ACTIVE}
        if busy & busy_before and not _answers(conninfo, options):
            logger.error("PostgreSQL does not answer, so its connections are cut")
            for each in _connections(server):
                with (
                    suppress(OSError, psycopg.Error),
                    socket.fromfd(each.fileno(), socket.AF_INET, socket.SOCK_STREAM) as line,
                ):
                    line.shutdown(socket.SHUT_RDWR)
        busy_before = busy


def _connections(server: str) -> list[WatchedConnection]:
    with _guard:
        return list(_open[server])


def _answers(conninfo: str, options: dict[str, Any]) -> bool:
    try:
        psycopg.connect(conninfo, **options).close()
    except psycopg.Error as error:
        return not isinstance(error, ConnectionTimeout)  # a refusal is an answer
    return True
