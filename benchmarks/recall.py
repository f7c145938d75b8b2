"""Recall quality, with an ablation of each signal, and recall speed, on a throwaway database.

    python -m benchmarks.recall FOLDER
    python -m config.services benchmarks.recall FOLDER      the same on PostgreSQL

FOLDER holds locomo.jsonl and memdaily.jsonl in the form that docs/recall.md describes.
"""

import argparse
import json
import os
import time
import uuid
from collections.abc import Callable, Mapping
from itertools import cycle
from pathlib import Path
from statistics import mean, median
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402

from customers import identity  # noqa: E402
from customers.models import Customer  # noqa: E402
from jobs.models import Job  # noqa: E402
from jobs.queue import run_here  # noqa: E402
from language import embeddings  # noqa: E402
from memory.recall import indexing, snapshots  # noqa: E402
from memory.recall.scoring import WEIGHTS  # noqa: E402
from memory.recall.search import recall  # noqa: E402
from sessions_app.history import HistorySerializer, import_history  # noqa: E402
from shop.masking import mask  # noqa: E402

SETS = {"locomo": 10, "memdaily": 5}
NOT_EXERCISED = ("task", "use")  # They concern live orders and facts, which these sets do not ask for.

Case = dict[str, Any]
Weights = Mapping[str, float]


def load(sessions: list[dict[str, Any]]) -> Customer:
    customer = identity.enrol(uuid.uuid4().hex)
    history = HistorySerializer(data={"sessions": sessions})
    history.is_valid(raise_exception=True)
    import_history(customer, history.validated_data["sessions"])
    while indexing.advance(customer.pk) is indexing.Progress.MORE_TO_DO:
        pass
    return customer


def variants() -> dict[str, Weights]:
    nothing = dict.fromkeys(WEIGHTS, 0.0)
    without = {f"without {name}": {**WEIGHTS, name: 0} for name in WEIGHTS if name not in NOT_EXERCISED}
    return {
        "all signals": WEIGHTS,
        **without,
        **{f"{name} alone": nothing | {name: 1} for name in ("meaning", "words")},
    }


def evidence_found(customer: Customer, question: Case, k: int, weights: Weights) -> float:
    query = mask(customer, question["text"], store=False)
    results = recall(customer, query, k=k, kinds=["message"], floor=False, weights=weights)
    return len({result.source_ids[0] for result in results} & set(question["evidence"])) / len(question["evidence"])


def quality(name: str, cases: list[Case], k: int) -> None:
    halves: dict[str, tuple[list[float], list[float]]] = {variant: ([], []) for variant in variants()}
    for number, case in enumerate(cases):
        customer = load(case["sessions"])
        while job := Job.objects.claimable().first():  # Facts and summaries too, as in a running shop.
            run_here(job)
        for variant, weights in variants().items():
            halves[variant][number % 2].extend(evidence_found(customer, each, k, weights) for each in case["questions"])
    print(f"\n{name} recall@{k}: all cases (odd cases, even cases)")
    for variant, (odd, even) in halves.items():
        print(f"  {variant:20} {mean(odd + even):.3f} ({mean(odd):.3f}, {mean(even or odd):.3f})", flush=True)


def milliseconds(action: Callable[..., object], *arguments: Any) -> float:
    embeddings.forget_cached()
    began = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - began) * 1000


def history_of(size: int, cases: list[Case]) -> list[dict[str, Any]]:
    messages = cycle(message for case in cases for session in case["sessions"] for message in session["messages"])
    rows = [next(messages) | {"external_id": str(number)} for number in range(size)]
    return [{"external_id": str(start), "messages": rows[start : start + 20]} for start in range(0, size, 20)]


def speed(cases: list[Case]) -> None:
    customers = {}
    print("\nspeed")
    for size in (600, 6000):
        began = time.perf_counter()
        customers[size] = load(history_of(size, cases))
        print(f"  storing and embedding {size} messages: {(time.perf_counter() - began) * 1000 / size:.1f} ms each")
        snapshots.forget_all()
        print(f"  a process's first recall over them: {milliseconds(recall, customers[size], 'hello'):.0f} ms")
    timings = [
        [milliseconds(embeddings.embed_one, text), *(milliseconds(recall, each, text) for each in customers.values())]
        for text in (question["text"] for question in cases[0]["questions"])
    ]
    embedding, small, large = map(median, zip(*timings, strict=True))
    print(f"  embedding the query alone, median: {embedding:.1f} ms")
    print(f"  recall over 600 messages: {small:.1f} ms, {small / embedding:.2f} times the embedding")
    print(f"  recall over 6000 messages: {large:.1f} ms, {large / small:.2f} times that over 600")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["quality", "speed"])
    options = parser.parse_args()
    files = {name: (options.folder / f"{name}.jsonl").read_text("utf-8") for name in SETS}
    cases = {name: [json.loads(line) for line in text.split("\n") if line] for name, text in files.items()}
    if not embeddings.prepare():
        parser.error("there is no embedding model")
    call_command("migrate", verbosity=0)
    if options.only != "speed":
        for name, k in SETS.items():
            quality(name, cases[name], k)
    if options.only != "quality":
        speed(cases["locomo"])


if __name__ == "__main__":
    main()
