"""Accuracy, calibration and speed of reading a first message: python -m benchmarks.intents FOLDER

FOLDER holds intents.jsonl (or is such a file), with rows of {"source", "text", "accept": [intent, ...]}. A hash of the
text puts each row in the development half, whose errors may be studied, or in the held-out half.
Set EMBEDDING_MODEL=none for spelling alone.
"""

import argparse
import hashlib
import json
import os
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402
from django.utils import timezone  # noqa: E402

from chat import commands  # noqa: E402
from chat.readers.builtin import reading  # noqa: E402
from chat.view import View  # noqa: E402
from config import startup  # noqa: E402
from customers import identity  # noqa: E402
from sessions_app import lifecycle  # noqa: E402
from sessions_app.models import Message  # noqa: E402
from sessions_app.state import State  # noqa: E402


def measure(rows: list[dict]) -> None:
    session, right, times = lifecycle.open_session(identity.enrol("reader")), defaultdict(list), []
    for row in rows:
        message = Message(pk=1, text=row["text"], sent_at=timezone.now())
        began = time.perf_counter()
        read = reading.read(View(session.customer, session, State(), message.sent_at, (message,)))
        times.append((time.perf_counter() - began) * 1000)
        half = "held out" if hashlib.sha256(row["text"].encode()).digest()[0] % 2 else "development"
        unsure = any(isinstance(each, commands.Clarify) for each in read.commands)
        for group in (f"{row['source']}, {half}", f"{row['source']}, all", "when unsure" if unsure else "when sure"):
            right[group].append(read.understood[0] in row["accept"])
    for group, results in sorted(right.items()):
        print(f"{group}: {mean(results):.3f} of {len(results)}")
    print(f"median {median(times):.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    given = parser.parse_args().file
    lines = (given / "intents.jsonl" if given.is_dir() else given).read_text(encoding="utf-8").splitlines()
    call_command("migrate", verbosity=0)
    startup.load_models()
    measure([json.loads(line) for line in lines])
