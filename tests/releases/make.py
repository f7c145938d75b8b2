"""Saves a small database as this version writes it, with its throwaway keys and what the API said of it."""

import io
import json
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.live import Server

CHATS = {
    "demo-emma": ["I live in Leeds", "I've moved to Bristol. Ring +44 7911 123456", "Refund the shoes", "yes"],
    "demo-lin": ["我对乳胶过敏，平时穿38码的鞋", "我可能下个月搬去上海", "运费多少钱", "取消还没发货的那一单"],
}


def main(version):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, DATABASE_URL="")
        try:
            answers = _fill(server.start())
        finally:
            server.stop()
        data = Path(folder) / "data"
        with closing(sqlite3.connect(data / "regulars.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [f"{folder}/regulars.sqlite3"])
        with tarfile.open(Path(__file__).with_name(f"{version}.tar.xz"), "w:xz") as archive:
            archive.add(f"{folder}/regulars.sqlite3", "data/regulars.sqlite3")
            archive.add(data / "keys" / "vault.json", "data/keys/vault.json")
            listing = json.dumps(answers, ensure_ascii=False, indent=1).encode()
            entry = tarfile.TarInfo("answers.json")
            entry.size = len(listing)
            archive.addfile(entry, io.BytesIO(listing))


def _fill(server):
    answers = {}
    for customer, texts in CHATS.items():
        visitor = server.visitor(customer)
        for text in texts:
            visitor.say(text)
        server.call("POST", f"/sessions/{visitor.session}/close", visitor.token, {})
        server.settle()
        session = f"/sessions/{visitor.session}"
        paths = [session, f"{session}/messages", "/tickets", f"/customers/{customer}/memories"]
        answers[customer] = {path: server.call("GET", path, visitor.token) for path in paths}
    return answers


if __name__ == "__main__":
    main(*sys.argv[1:])
