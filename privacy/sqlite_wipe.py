"""Zeroes what is left of deleted rows in a SQLite file, while others go on reading and writing it.

`secure_delete` zeroes a deleted row and a freed page. But when SQLite moves rows between pages, it leaves old copies in
the unallocated middle of each page (sqlite.org/fileformat2.html, 1.6). VACUUM would remove them, and stop every writer
for as long as it takes to copy the whole file twice. This zeroes those regions in place, a few megabytes at a time.
SQLite never reads them, so nothing is lost if it is cut short.

It runs as a program of its own: closing any handle on the file drops all the locks that the process has on it.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

UNSUPPORTED, BUSY = 3, 4  # exit codes
STRETCH_BYTES = 16 * 2**20
# Writers wait for about this long at most, and poll the lock at least this often.
STEP_SECONDS = 0.12
PATIENCE_SECONDS = 120
# A b-tree page starts with one of these bytes, which gives the size of its header. Every other page starts with zeros
# or with a page number, whose first byte is 0 or 1 while the file has fewer than MOST_PAGES.
HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
MOST_PAGES = 2**25
LOG_HEADER_BYTES, FRAME_HEADER_BYTES = 32, 24


def wipe(path: str) -> int:
    """Returns the exit code."""
    with Path(path).open("r+b", buffering=0) as file, _connect(path) as writer, _connect(f"{path}-wipe") as only_one:
        size, pages, auto_vacuum, journal = (
            writer.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_size", "page_count", "auto_vacuum", "journal_mode")
        )
        if pages >= MOST_PAGES or auto_vacuum or journal != "wal":  # auto_vacuum adds pages of another kind
            return UNSUPPORTED
        try:
            next(_ for _ in _attempts() if _begin(only_one))  # two wipes would hold each other's log back
            _empty_log(writer)
            _sweep(path, file, writer, size)
            _empty_log(writer)
        except TimeoutError:
            return BUSY
    return 0


def _sweep(path: str, file: BinaryIO, writer: sqlite3.Connection, size: int) -> None:
    """A write can move a page, leftovers and all, behind the sweep. So each step also takes the pages just written."""
    start = size  # the first page holds only the schema
    with _connect(path) as checkpointer, _connect(path) as reader:
        while True:
            file.seek(start)
            file.read(STRETCH_BYTES)  # so that the disk is waited for before the lock is taken
            with _file_to_ourselves(path, size, writer, checkpointer, reader) as written:
                for place in written:
                    _zero_unallocated(file, place, size, size)
                _zero_unallocated(file, start, STRETCH_BYTES, size)
                finished = (start := start + STRETCH_BYTES) >= os.fstat(file.fileno()).st_size
            os.fsync(file.fileno())
            if finished:
                return
            time.sleep(STEP_SECONDS)


def _connect(path: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=STEP_SECONDS, isolation_level=None))


@contextmanager
def _file_to_ourselves(
    path: str, size: int, writer: sqlite3.Connection, checkpointer: sqlite3.Connection, reader: sqlite3.Connection
) -> Iterator[set[int]]:
    """With the write lock held and the whole log copied into the file, nothing else can write to the file.

    It yields the places of the pages in the log. Between steps, `reader` keeps those from being overwritten.
    """
    written: set[int] = set()
    for _ in _attempts():
        with _connect(f"{path}-turn") as turnstile:  # where the server's writers queue; see config/databases/sqlite
            locked = _begin(turnstile) and _begin(writer)
        if locked:
            reader.rollback()
            written |= _pages_in_log(path, size)
            copied = _log_copied(checkpointer)
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM sqlite_master").fetchall()
            if copied:
                break
            writer.execute("ROLLBACK")
    yield written
    # Any write makes the other connections drop their cached pages, which they could otherwise write back.
    writer.execute(f"PRAGMA user_version = {writer.execute('PRAGMA user_version').fetchone()[0]}")
    writer.execute("COMMIT")


def _pages_in_log(path: str, size: int) -> set[int]:
    """Each frame's header starts with its page's number (sqlite.org/fileformat2.html, 4.1)."""
    with Path(f"{path}-wal").open("rb") as log:
        frames = range(LOG_HEADER_BYTES, os.fstat(log.fileno()).st_size - size, FRAME_HEADER_BYTES + size)
        numbers = {int.from_bytes(os.pread(log.fileno(), 4, frame)) for frame in frames}
    return {(number - 1) * size for number in numbers if number > 1}


def _empty_log(connection: sqlite3.Connection) -> None:
    next(_ for _ in _attempts() if _checkpoint(connection, "TRUNCATE"))


def _log_copied(checkpointer: sqlite3.Connection) -> bool:
    """A reader that began earlier holds the end of the log back, usually for a moment only."""
    for _ in range(10):
        if _checkpoint(checkpointer, "PASSIVE"):
            return True
        time.sleep(STEP_SECONDS / 10)
    return False


def _attempts() -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(STEP_SECONDS)
    raise TimeoutError


def _begin(connection: sqlite3.Connection) -> bool:
    try:
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
    return connection.in_transaction


def _checkpoint(connection: sqlite3.Connection, mode: str) -> bool:
    """Whether all of the log is now in the file."""
    busy, frames, copied = connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
    return not busy and frames == copied


def _zero_unallocated(file: BinaryIO, start: int, length: int, size: int) -> None:
    file.seek(start)
    stretch = file.read(length)
    for page in range(0, len(stretch) - size + 1, size):
        if header := HEADER_BYTES.get(stretch[page]):
            first = header + 2 * int.from_bytes(stretch[page + 3 : page + 5])  # after the cell pointers
            last = int.from_bytes(stretch[page + 5 : page + 7]) or 65536  # where the cells begin
            if first < last <= size and stretch[page + first : page + last] != (zeros := bytes(last - first)):
                file.seek(start + page + first)
                file.write(zeros)


if __name__ == "__main__":
    sys.exit(wipe(sys.argv[1]))
