"""Accuracy, calibration and speed of reading a first message: python -m benchmarks.intents FOLDER

FOLDER holds intents.jsonl, with rows of {"source", "text", "accept": [intent, ...]}. A hash of the text puts each row
in the development half, whose errors may be studied, or in the held-out half.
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

from chat.understanding import clauses, reading  # noqa: E402
from language import embeddings  # noqa: E402


def timed(text: str) -> tuple[reading.Reading, float]:
    """The reading, and its milliseconds beyond the message's own embedding, which the turn shares."""
    embeddings.embed_one(text)
    start = time.perf_counter()
    return reading.read(text), (time.perf_counter() - start) * 1000


def measure(rows: list[dict]) -> None:
    right, times = defaultdict(list), defaultdict(list)
    for row in rows:
        read, milliseconds = timed(row["text"])
        half = "held out" if hashlib.sha256(row["text"].encode()).digest()[0] % 2 else "development"
        for group in (
            f"{row['source']}, {half}",
            f"{row['source']}, all",
            "when unsure" if read.unsure else "when sure",
        ):
            right[group].append(read.intents[0] in row["accept"])
        times["one clause" if len(clauses.split(row["text"])) == 1 else "several clauses"].append(milliseconds)
    long = ". ".join(row["text"] for row in rows)
    times["4,000 characters"] = [timed(long[start : start + 4000])[1] for start in range(0, 5000, 1000)]
    for group, results in sorted(right.items()):
        print(f"{group}: {mean(results):.3f} of {len(results)}")
    for kind, each in times.items():
        print(f"{kind}: median {median(each):.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    lines = (parser.parse_args().folder / "intents.jsonl").read_text(encoding="utf-8").splitlines()
    embeddings.prepare()
    call_command("migrate", verbosity=0)
    started = time.perf_counter()
    reading.warm_up()
    print(f"warm-up: {time.perf_counter() - started:.2f} s")
    measure([json.loads(line) for line in lines])
