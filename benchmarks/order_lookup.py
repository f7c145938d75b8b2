"""Does naming only an item find the order? python -m benchmarks.order_lookup FOLDER

FOLDER holds db.json of tau2-bench's retail domain (Sierra Research, MIT). Its orders are converted and loaded into a
throwaway database; then each order's owner asks for one of its items in a new chat, through the whole turn.
"""

import argparse
import json
import os
import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402

from chat.conversation import converse  # noqa: E402
from customers import identity  # noqa: E402
from language import embeddings  # noqa: E402
from sessions_app import lifecycle, transitions  # noqa: E402

STATUSES = {"processed": "shipped"}
QUESTIONS = ["Where is my {}?", "has the {} shipped yet", "any news on the {} I ordered?", "我买的{}到哪了"]


def converted(order: dict[str, Any]) -> dict[str, Any]:
    """The data set has no dates, so every order gets the same one."""
    return {
        "id": order["order_id"],
        "customer_id": order["user_id"],
        "status": STATUSES.get(order["status"], order["status"]),
        "placed_at": "2024-05-01T12:00:00Z",
        "currency": "USD",
        "total": f"{sum(item['price'] for item in order['items']):.2f}",
        "items": [
            {"name": item["name"], "quantity": 1, "price": f"{item['price']:.2f}", "options": item["options"]}
            for item in order["items"]
        ],
    }


def load(orders: list[dict[str, Any]]) -> None:
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "orders.json"
        file.write_text(json.dumps(orders))
        call_command("import_orders", str(file))


def outcome(order: dict[str, Any], question: str) -> str:
    session = lifecycle.open_session(identity.enrol(order["customer_id"]))
    converse(session, question, client_id="1")
    state, number = transitions.load(session), order["id"].removeprefix("#")
    lifecycle.close_session(session)
    if state.order_id == number:
        return "that order"
    return f"a list of {len(state.listed)} with it" if number in state.listed else "missed"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    orders = [
        converted(each) for each in json.loads((parser.parse_args().folder / "db.json").read_text())["orders"].values()
    ]
    embeddings.prepare()
    load(orders)
    chance = random.Random(0)
    asked = [
        (order, chance.choice(QUESTIONS).format(chance.choice(order["items"])["name"].lower())) for order in orders
    ]
    outcomes = Counter(outcome(order, question) for order, question in asked)
    print(f"found {1 - outcomes['missed'] / len(orders):.3f} of {len(orders)}: {dict(sorted(outcomes.items()))}")
