"""Accuracy and speed of reading facts, in process: python -m benchmarks.facts FILE [FILE ...] [--errors]

Each line of a file is {"text", "facts": [wanted, ...], "may": [wanted, ...]}, where wanted is {"subject", "attribute",
"value", "not": [...]} and `a|b` means either; or {"text", "never": "words"} for a condition that must not be kept.
Set EMBEDDING_MODEL=none for the words alone.
"""

import argparse
import json
import os
import re
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.utils import timezone  # noqa: E402

from language import embeddings  # noqa: E402
from memory import extraction, gate  # noqa: E402
from memory.extraction import Candidate  # noqa: E402


def says(text: str, wanted: str) -> bool:
    """A number or a letter size must stand alone: 42 is not in 42.5, nor L in XL."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    for word in wanted.split("|"):
        edge = r"[\d.]" if re.fullmatch(r"[\d.]+", word) else "[a-z]" if re.fullmatch(r"\d?X*[SML]", word) else "(?!)"
        if re.search(f"(?<!{edge}){re.escape(word)}(?!{edge})", text, re.IGNORECASE):
            return True
    return False


def matches(kept: Candidate, wanted: dict) -> bool:
    named = kept.subject in wanted["subject"].split("|") and kept.attribute in wanted["attribute"].split("|")
    return named and says(kept.value, wanted["value"]) and not any(says(kept.value, w) for w in wanted.get("not", []))


def lasts(each: Candidate) -> bool:
    waits = each.doubtful or each.hedged or each.instruction or (each.valid_from or timezone.now()) > timezone.now()
    return not (waits or each.withdraws or each.subject == "order" or each.attribute == "language")


def measure(path: Path, show_errors: bool) -> None:
    results, times = defaultdict(list), []
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        text = row["text"]
        embeddings.embed_one(text)  # the turn shares this pass
        started = time.perf_counter()
        reading = extraction.read(text, timezone.localtime())
        times.append((time.perf_counter() - started) * 1000)
        stated = list(filter(None, map(gate.screened, reading.statements)))
        kept, offered = list(filter(lasts, stated)), [each for each in stated if each.doubtful]
        if "never" in row:
            hidden = extraction.is_sensitive(text) and not any(says(each.value, row["never"]) for each in kept)
            scores = {"conditions and beliefs not kept": [hidden]}
        elif wanted := row["facts"]:
            scores = {
                "facts found": [any(matches(each, one) for each in kept) for one in wanted],
                "kept facts that are right": [
                    any(matches(e, one) for one in wanted + row.get("may", [])) for e in kept
                ],
            }
            results["facts found or offered"] += [any(matches(e, one) for e in kept + offered) for one in wanted]
        else:
            scores = {"other messages leave nothing": [not kept]}
            results["other messages get no offer"].append(not offered)
        for name, values in scores.items():
            results[name] += values
        if show_errors and not all(map(all, scores.values())):
            expected = [f"{one['subject']}.{one['attribute']}={one['value']}" for one in row.get("facts", [])]
            print(" ", text, row.get("never", expected), [f"{e.key}={e.value}{'?' * (not lasts(e))}" for e in stated])
    print(f"{path.name}: median {median(times):.1f} ms a message")
    for name, values in sorted(results.items()):
        print(f"  {name}: {mean(values or [0]):.3f} of {len(values)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--errors", action="store_true", help="print each message that was misread")
    options = parser.parse_args()
    embeddings.prepare()
    began = time.perf_counter()
    extraction.warm_up()
    print(f"training or loading: {time.perf_counter() - began:.1f} s")
    for file in options.files:
        measure(file, options.errors)
