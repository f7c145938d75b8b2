"""How much the masker finds, what it leaves alone, and whether its time is linear.

    python -m benchmarks.masking DATA_FOLDER

The folder holds pii.jsonl, with rows of {"group", "text", "spans"}. The spans of the group "plain" must survive.
"""

import argparse
import json
import re
import time
from collections import defaultdict
from pathlib import Path

from language import pii

ORDINARY = "I would like to return the shoes, 鞋子有点小想换一双。"
AWKWARD = [
    "1",
    "1 ",
    "12-",
    "a.",
    "a@",
    "(",
    "DE89 ",
    "order 1234 ",
    "password ",
    "pin 1234 card code ",
    "a@b.cn ",
    "1 Oak St ",
    "Apt 1 ",
    "杭州市",
    "路1号",
]


def is_hidden(secret: str, text: str, group: str) -> bool:
    """Hidden means that no five characters of it in a row are left. A district may stay."""
    text = pii.replace(text, pii.find(text), {})
    whole = group == "plain" or "@" in secret
    left, secret = (re.sub(r"\W", "", each).lower() for each in (text, secret))
    if group == "zh address":
        secret = re.sub(r"^.{0,14}[省市区县]", "", secret)
    pieces = [secret] if whole else [secret[at : at + 5] for at in range(max(1, len(secret) - 4))]
    return not any(piece in left for piece in pieces)


def milliseconds(unit: str, length: int) -> float:
    text = (unit * length)[:length]
    began = time.process_time()
    pii.find(text)
    return (time.process_time() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    hidden = defaultdict(list)
    for row in map(json.loads, (parser.parse_args().folder / "pii.jsonl").read_text("utf-8").splitlines()):
        hidden[row["group"]] += [is_hidden(secret, row["text"], row["group"]) for secret in row["spans"]]
    for group, results in hidden.items():
        print(f"{group}: {sum(results)} of {len(results)} hidden")
    for length in (4_000, 40_000):
        worst = max(milliseconds(unit, length) for unit in AWKWARD)
        print(f"{length} characters: {milliseconds(ORDINARY, length):.0f} ms ordinary, {worst:.0f} ms at worst")


if __name__ == "__main__":
    main()
