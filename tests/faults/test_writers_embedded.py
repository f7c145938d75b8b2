"""SQLite's one writer at a time."""

import sqlite3
import threading
from contextlib import closing, suppress

import pytest
from django.db import OperationalError, connection
from django.db.utils import ConnectionHandler

from tests.live import wait_for


@pytest.fixture
def connect(tmp_path, django_db_blocker):
    """Gives each thread its own connection to a new database."""
    handler = ConnectionHandler({"default": connection.settings_dict | {"NAME": tmp_path / "db"}})
    with django_db_blocker.unblock():
        handler["default"].cursor().execute("CREATE TABLE log (who INTEGER UNIQUE)")
        yield lambda: handler["default"]
        handler.close_all()


def start_writing(connect, who):
    def write():
        with closing(connect()) as own:
            own.cursor().execute("INSERT INTO log VALUES (%s)", [who])

    (thread := threading.Thread(target=write)).start()
    return thread


def log(connect):
    return [who for (who,) in connect().cursor().execute("SELECT who FROM log ORDER BY rowid")]


@pytest.mark.parametrize("end", ["commit", "rollback", "close"])
def test_writers_go_in_the_order_they_came_however_the_one_before_ends(connect, end):
    first, threads = connect(), []
    first.cursor().execute("BEGIN IMMEDIATE")
    for who in range(8):
        threads.append(start_writing(connect, who))
        wait_for(lambda: len(first.writers.waiting) == len(threads) + 1)
    assert log(connect) == []  # reading does not queue
    getattr(first, end)()
    for thread in threads:
        thread.join()
    assert log(connect) == list(range(8))


def test_a_write_that_fails_or_gives_up_leaves_the_queue(connect):
    own = connect()
    with pytest.raises(OperationalError):
        own.cursor().execute("INSERT INTO nowhere VALUES (1)")
    own.writers.timeout, place = 0.01, own.writers.join()
    with pytest.raises(OperationalError, match="locked"):
        own.cursor().execute("INSERT INTO log VALUES (1)")
    own.writers.leave(place)
    own.cursor().execute("INSERT INTO log VALUES (2)")
    assert log(connect) == [2]


def test_another_process_cannot_begin_again_before_a_writer_that_waits(connect, tmp_path):
    def turnstile_is_held():
        with suppress(sqlite3.OperationalError):
            turnstile.execute("BEGIN IMMEDIATE")
            turnstile.rollback()
            return False
        return True

    with (
        closing(sqlite3.connect(tmp_path / "db")) as other,
        closing(sqlite3.connect(tmp_path / "db-turn", 0)) as turnstile,
    ):
        other.execute("BEGIN IMMEDIATE")
        waiter = start_writing(connect, 1)
        wait_for(turnstile_is_held)
        other.rollback()
        waiter.join()
        assert (log(connect), turnstile_is_held()) == ([1], False)
