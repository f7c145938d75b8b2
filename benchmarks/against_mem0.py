"""Loading 600 messages and searching them, in Regulars and in mem0, turn and turn about, with the same model.

python -m config.services benchmarks.against_mem0 FOLDER MEM0_PYTHON [--embedded]

FOLDER holds locomo.jsonl. MEM0_PYTHON is the python of a venv with mem0ai, sentence-transformers and psycopg.
mem0 always uses pgvector; --embedded puts Regulars on SQLite.
"""

import argparse
import json
import os
import subprocess
from pathlib import Path
from statistics import median

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("mem0_python")
parser.add_argument("--embedded", action="store_true")
options = parser.parse_args()

from tests.live import throwaway_services  # noqa: E402

mem0_database = throwaway_services()["DATABASE_URL"]
if options.embedded:
    os.environ |= {"THROWAWAY_DATABASE_URL": "", "THROWAWAY_REDIS_URL": ""}

from benchmarks.turns import client, milliseconds, run_jobs  # noqa: E402, I001
from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402

from benchmarks.recall import history_of  # noqa: E402
from config import startup  # noqa: E402
from language import embeddings  # noqa: E402

cases = [json.loads(line) for line in (options.folder / "locomo.jsonl").read_text("utf-8").split("\n") if line]
call_command("migrate", verbosity=0)
startup.load_models()
api = client("memory")
command = [options.mem0_python, str(Path(__file__).with_name("mem0_side.py")), mem0_database, settings.EMBEDDING_MODEL]

with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mem0:

    def in_mem0(**request: object) -> float:
        print(json.dumps(request), file=mem0.stdin, flush=True)
        return float(next(line for line in mem0.stdout if line.startswith("took ")).split()[1])

    def load(customer: str, sessions: list[dict]) -> None:
        assert api.post(f"/api/v1/customers/{customer}/history", {"sessions": sessions}).status_code == 200
        run_jobs()  # embedding, extraction and summaries

    def recall(query: str) -> None:
        assert api.post("/api/v1/customers/1/recall", {"query": query, "k": 10, "floor": False}).json()["results"]

    load("warm-up", history_of(40, cases[1:]))
    in_mem0(add=["Warming up."])
    sessions = history_of(600, cases)
    ours = milliseconds(lambda: load("1", sessions)) / 600
    theirs = sum(in_mem0(add=[message["text"] for message in each["messages"]]) for each in sessions) / 600
    print(f"loading, a message: {ours:.1f} ms; mem0 {theirs:.1f} ms; {theirs / ours:.1f} x as fast")

    timings = [
        (milliseconds(lambda: embeddings.embed([query])), milliseconds(lambda: recall(query)), in_mem0(search=query))  # noqa: B023
        for query in dict.fromkeys(question["text"] for question in cases[0]["questions"])
    ]
    alone, ours, theirs = map(median, zip(*timings, strict=True))
    print(f"recall, median: {ours:.1f} ms, {ours / alone:.2f} x the embedding ({alone:.1f} ms); ", end="")
    print(f"mem0 {theirs:.1f} ms; {theirs / ours:.1f} x as fast")
