"""The wipe writes into a live database's file, so it is tried on one that is being written."""

import random
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from privacy import sqlite_wipe
from tests.privacy.conftest import on_disk


def connect(file, *pragmas):
    database = sqlite3.connect(file, timeout=30, isolation_level=None, check_same_thread=False)
    for pragma in (*pragmas, "journal_mode=WAL", "synchronous=OFF", "secure_delete=ON"):
        database.execute(f"PRAGMA {pragma}")
    database.execute("CREATE TABLE IF NOT EXISTS said (id INTEGER PRIMARY KEY, who TEXT, text TEXT)")
    database.execute("CREATE INDEX IF NOT EXISTS by_who ON said (who, id)")
    return database


def change(database, rows, dice, names):
    """Rows grow and shrink, so that SQLite moves them between pages. Some overflow a page."""
    pk, who = dice.randrange(3000), dice.choice(names)
    rows[pk] = (who, who * dice.choice([2, 9, 30, 80, 900]))
    database.execute("REPLACE INTO said VALUES (?, ?, ?)", (pk, *rows[pk]))


def wipe(file):
    """In small stretches, so that writers come between them."""
    program = "import sys, privacy.sqlite_wipe as w; w.STRETCH_BYTES = 2**19; sys.exit(w.wipe(sys.argv[1]))"
    return subprocess.run([sys.executable, "-c", program, str(file)], check=False).returncode


@pytest.mark.parametrize("page_size", [4096, 65536])
def test_what_secure_delete_leaves_goes_and_nothing_else_while_others_write(tmp_path, page_size):
    file, dice, rows, done = tmp_path / "live.sqlite3", random.Random(page_size), {}, threading.Event()
    with closing(connect(file, f"page_size={page_size}", "cache_size=-50000")) as database:
        database.execute("BEGIN")
        for _ in range(9000):
            change(database, rows, dice, ["quokka", "wombat", "numbat"])
        database.execute("COMMIT")
        database.execute("DELETE FROM said WHERE who = 'quokka'")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        assert on_disk("quokka", tmp_path)

        def keep_writing():
            while not done.wait(0.001):
                change(database, rows, dice, ["wombat", "numbat"])

        (writer := threading.Thread(target=keep_writing)).start()
        status = wipe(file)
        done.set()
        writer.join()
        for _ in range(1000):  # pages that this connection had cached must not bring anything back
            change(database, rows, dice, ["wombat"])

        assert (status, on_disk("quokka", tmp_path)) == (0, False)
    with closing(connect(file)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        stored = {pk: (who, text) for pk, who, text in database.execute("SELECT * FROM said")}
        assert stored == {pk: row for pk, row in rows.items() if row[0] != "quokka"}


def test_a_page_that_is_moved_behind_the_wipe_is_wiped_too(tmp_path):
    """When SQLite splits a page, it renumbers the neighbours into order, and each takes its leftovers along."""
    file, done = tmp_path / "live.sqlite3", threading.Event()
    with closing(connect(file)) as database:
        database.execute("CREATE TABLE spare (filling BLOB)")
        database.execute("INSERT INTO spare VALUES (zeroblob(3000000))")
        database.executemany("INSERT INTO said VALUES (?, '', ?)", [(10 * n, "x" * 900) for n in range(400)])
        database.execute("DELETE FROM spare")  # The pages at the front are free, so splits will use them.
    content = bytearray(file.read_bytes())
    for page in range(4096, len(content), 4096):
        if content[page] == 13 and int.from_bytes(content[page + 5 : page + 7]) > 200:
            content[page + 100 : page + 106] = b"quokka"
    file.write_bytes(content)
    with closing(connect(file)) as database:

        def keep_splitting():
            for n in range(400):
                if not done.wait(0.003):
                    database.execute("INSERT INTO said VALUES (?, '', ?)", (10 * n + 1, "y" * 900))

        (writer := threading.Thread(target=keep_splitting)).start()
        status = wipe(file)
        done.set()
        writer.join()
        assert (status, on_disk("quokka", tmp_path)) == (0, False)
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_two_wipes_take_turns(tmp_path):
    with closing(connect(file := tmp_path / "live.sqlite3")) as database, ThreadPoolExecutor() as pool:
        database.execute("INSERT INTO said VALUES (1, '', zeroblob(3000000))")
        assert list(pool.map(wipe, [file, file])) == [0, 0]


def test_it_waits_for_a_reader_who_still_needs_the_deleted_rows(tmp_path):
    file = tmp_path / "live.sqlite3"
    with closing(connect(file)) as database, closing(connect(file)) as reader:
        database.execute("INSERT INTO said VALUES (1, 'quokka', '')")
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM said").fetchall()
        database.execute("DELETE FROM said")
        (ending := threading.Timer(1, reader.execute, ["COMMIT"])).start()
        assert (wipe(file), on_disk("quokka", tmp_path)) == (0, False)
        ending.join()


def test_a_file_with_pages_that_it_does_not_know_is_left_alone(tmp_path):
    connect(tmp_path / "other.sqlite3", "auto_vacuum=FULL").close()
    assert wipe(tmp_path / "other.sqlite3") == sqlite_wipe.UNSUPPORTED
