"""Erases one customer from a large embedded database while others chat.

    python -m benchmarks.erasure [--megabytes 1024] [--chatters 4]

The database is filled in bulk, with the person's messages spread through it. The run fails unless every turn is
answered, the person's marker is in no file afterwards, and SQLite finds the database whole.
"""

import argparse
import sqlite3
import statistics
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path
from typing import Any

from tests.live import Server, Visitor, wait_for

MARKER = "zaffre"
MESSAGE_BYTES, ONE_IN = 1000, 200
QUESTIONS = ["Where is my order?", "How long does delivery take?", "我穿38码的鞋", "Thanks"]


def fill(file: Path, person: Visitor, other: Visitor, megabytes: int) -> int:
    """Copies each one's first message, at many lengths. Returns how many copies are the person's."""
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete=ON")
        database.execute("UPDATE customers_customer SET memory_enabled = 0")  # or the copies would all be embedded
        columns = [row[1] for row in database.execute("PRAGMA table_info(sessions_app_message)") if row[1] != "id"]
        padded = f"m.text || substr(hex(zeroblob({MESSAGE_BYTES})), 1, n * 7919 % {2 * MESSAGE_BYTES})"
        values = [{"text": padded, "client_id": "''"}.get(column, f'm."{column}"') for column in columns]
        first = "SELECT min(id) FROM sessions_app_message WHERE session_id = ?"
        ids = [database.execute(first, [uuid.UUID(each.session).hex]).fetchone()[0] for each in (person, other)]
        copy = f"""
            WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 20000)
            INSERT INTO sessions_app_message ({", ".join(f'"{column}"' for column in columns)})
            SELECT {", ".join(values)} FROM numbers
            CROSS JOIN sessions_app_message m ON m.id = iif(n % {ONE_IN} = 0, ?, ?)
        """
        while file.stat().st_size < megabytes * 2**20:
            database.execute(copy, ids)
        return database.execute(
            "SELECT count(*) FROM sessions_app_message WHERE text LIKE ?", [f"%{MARKER}%"]
        ).fetchone()[0]


def keep_chatting(visitor: Visitor, stop: threading.Event, turns: list[tuple[float, float, int]]) -> None:
    for text in cycle(QUESTIONS):
        began, body = time.monotonic(), {"text": text, "client_id": uuid.uuid4().hex}
        answer = visitor.server.request("POST", f"/sessions/{visitor.session}/messages", visitor.token, body)
        turns.append((began, time.monotonic() - began, answer.status_code))
        if stop.wait(1):  # a customer may send 60 messages a minute
            return


def files_holding(marker: str, folder: Path) -> list[str]:
    def holds(file: Path) -> bool:
        with file.open("rb") as content:
            tail = b""
            while block := content.read(2**24):
                if marker.encode() in tail + block:
                    return True
                tail = block[-len(marker) :]
        return False

    return [file.name for file in folder.rglob("*") if file.is_file() and holds(file)]


def erase_while_chatting(server: Server, person: Visitor, chatters: int) -> tuple[dict[str, Any], Counter[int]]:
    stop, turns = threading.Event(), list[tuple[float, float, int]]()
    visitors, compliance = [server.visitor() for _ in range(chatters)], server.token("compliance")
    for text in QUESTIONS:
        visitors[0].say(text)  # the first turns load the models
    threads = [threading.Thread(target=keep_chatting, args=(visitor, stop, turns)) for visitor in visitors]
    for thread in threads:
        thread.start()
    try:
        time.sleep(8)
        began = time.monotonic()
        receipt = f"/erasures/{server.call('DELETE', f'/customers/{person.id}', compliance)['id']}"
        wait_for(
            lambda: time.sleep(0.5) or server.call("GET", receipt, compliance)["status"] == "done", "the receipt", 900
        )
        print(f"erased in {time.monotonic() - began:.1f} s")
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    for name, during in (("before", False), ("during", True)):
        seconds = [took for at, took, _ in turns if (at + took >= began) == during]
        print(f"{len(seconds)} turns {name}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    return server.call("GET", receipt, compliance), Counter(status for *_, status in turns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--chatters", type=int, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server, file = Server(folder, demo=False, DATABASE_URL=""), Path(folder, "data", "regulars.sqlite3")
        try:
            person, other = server.start().visitor(f"id-{MARKER}"), server.visitor()
            for visitor, colour in ((person, MARKER), (other, "ochre")):
                visitor.say(f"My favourite colour is {colour}")
                server.call("POST", f"/sessions/{visitor.session}/close", visitor.token, {})
            server.settle()
            server.stop()
            theirs = fill(file, person, other, options.megabytes)
            print(f"{file.stat().st_size / 2**20:.0f} MB, with {theirs} of the person's messages")
            receipt, statuses = erase_while_chatting(server.start(), person, options.chatters)
            left = files_holding(MARKER, Path(folder))
        finally:
            server.stop()
        with closing(sqlite3.connect(file)) as database:
            whole = database.execute("PRAGMA integrity_check").fetchone()[0]
    print(f"answers by status: {dict(statuses)}; verified: {receipt['verified']}")
    print(f"files that still hold the marker: {left or 'none'}; integrity check: {whole}")
    return int(set(statuses) != {200} or bool(left) or whole != "ok")


if __name__ == "__main__":
    sys.exit(main())
