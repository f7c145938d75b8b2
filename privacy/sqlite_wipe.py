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


def wipe(path: str) -> int:
    """Returns the exit code."""
    with Path(path).open("r+b", buffering=0) as file, _connect(path) as writer, _connect(path) as checkpointer:
        size, pages, auto_vacuum, journal = (
            writer.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_size", "page_count", "auto_vacuum", "journal_mode")
        )
        if pages >= MOST_PAGES or auto_vacuum or journal != "wal":  # auto_vacuum adds pages of another kind
            return UNSUPPORTED
        try:
            for start in range(size, size * pages, STRETCH_BYTES):  # the first page holds only the schema
                file.seek(start)
                file.read(STRETCH_BYTES)  # so that the disk is waited for before the lock is taken
                with _file_to_ourselves(path, writer, checkpointer):
                    _zero_unallocated(file, start, size)
                os.fsync(file.fileno())
                time.sleep(STEP_SECONDS)
            for _ in _attempts():
                if _checkpoint(checkpointer, "TRUNCATE"):
                    break
        except TimeoutError:
            return BUSY
    return 0


def _connect(path: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=STEP_SECONDS, isolation_level=None))


@contextmanager
def _file_to_ourselves(path: str, writer: sqlite3.Connection, checkpointer: sqlite3.Connection) -> Iterator[None]:
    """With the write lock held and the whole log copied into the file, nothing else can write to the file."""
    for _ in _attempts():
        _checkpoint(checkpointer, "PASSIVE")  # most of the copying, before anybody has to wait
        with _connect(f"{path}-turn") as turnstile:  # where the server's writers queue; see config/databases/sqlite
            locked = _begin(turnstile) and _begin(writer)
        if locked:
            if _log_copied(checkpointer):
                break
            writer.execute("ROLLBACK")
    yield
    # Any write makes the other connections drop their cached pages, which they could otherwise write back.
    writer.execute(f"PRAGMA user_version = {writer.execute('PRAGMA user_version').fetchone()[0]}")
    writer.execute("COMMIT")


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


def _zero_unallocated(file: BinaryIO, start: int, size: int) -> None:
    file.seek(start)
    stretch = file.read(STRETCH_BYTES)
    for page in range(0, len(stretch) - size + 1, size):
        if header := HEADER_BYTES.get(stretch[page]):
            first = header + 2 * int.from_bytes(stretch[page + 3 : page + 5])  # after the cell pointers
            last = int.from_bytes(stretch[page + 5 : page + 7]) or 65536  # where the cells begin
            if first < last <= size and stretch[page + first : page + last] != (zeros := bytes(last - first)):
                file.seek(start + page + first)
                file.write(zeros)


if __name__ == "__main__":
    sys.exit(wipe(sys.argv[1]))
