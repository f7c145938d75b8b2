"""Rows wait on disk, so that memory stays flat and the rows of one order need not be next to each other."""

import pickle
import sqlite3
from collections.abc import Iterator
from typing import Any


class Spool:
    """Values grouped by a key, in a private database that SQLite deletes however the process ends."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            "CREATE TABLE spool (key TEXT, value BLOB); CREATE INDEX by_key ON spool (key); PRAGMA journal_mode = OFF"
        )

    def add(self, key: str, value: object) -> None:
        self._database.execute("INSERT INTO spool VALUES (?, ?)", (key, pickle.dumps(value)))

    def count(self) -> int:
        return self._database.execute("SELECT count(DISTINCT key) FROM spool").fetchone()[0]

    def groups(self, largest: int) -> Iterator[list[Any]]:
        """In the order in which their keys first came, each cut off after `largest` values."""
        for (key,) in self._database.execute("SELECT key FROM spool GROUP BY key ORDER BY min(rowid)"):
            rows = self._database.execute(
                "SELECT value FROM spool WHERE key = ? ORDER BY rowid LIMIT ?", (key, largest)
            )
            yield [pickle.loads(value) for (value,) in rows]

    def values(self) -> Iterator[Any]:
        return (pickle.loads(value) for (value,) in self._database.execute("SELECT value FROM spool ORDER BY rowid"))

    def close(self) -> None:
        self._database.close()
