"""Does each change that tau2-bench's retail tasks ask for end in the right ticket or change, with no LLM?

python -m benchmarks.tau2 FOLDER [--seed 0] [--transcripts]
python -m benchmarks.tau2 FOLDER --lookups      instead: does naming only an item find its order?

FOLDER holds db.json and tasks.json (Sierra Research, MIT). Each task is one chat, in which its reference actions are
stated from the templates below. The customer says "yes" to any proposal without reading it, and answers a direct
question. This is far easier than tau2-bench itself, whose customers are vague and change their minds.
"""

import argparse
import json
import os
import random
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402
from django.db import transaction  # noqa: E402
from django.utils import timezone  # noqa: E402

from chat.conversation import converse  # noqa: E402
from chat.replay.runner import run_due_jobs  # noqa: E402
from config import startup  # noqa: E402
from customers import identity  # noqa: E402
from sessions_app import lifecycle, transitions  # noqa: E402
from sessions_app.models import Session  # noqa: E402
from shop import orders  # noqa: E402
from shop.catalogue import products  # noqa: E402
from shop.models import Order, Ticket, Variant  # noqa: E402
from shop.records import Item, OrderRecord, ProductRecord, VariantRecord  # noqa: E402

Json = dict[str, Any]
Write = tuple[str, ...]  # its kind, the order's number, and whatever else must be right

TEMPLATES = {
    "return_delivered_order_items": [
        "I'd like to return {items} from order {order}.",
        "Order {order}: please refund {items}.",
    ],
    "exchange_delivered_order_items": [
        "In order {order}, please exchange {swaps}.",
        "I want to swap {swaps}. The order is {order}.",
    ],
    "modify_pending_order_items": [
        "In order {order}, please change {changes}.",
        "Order {order} hasn't shipped yet. Can you swap {swaps}?",
    ],
    "cancel_pending_order": ["Please cancel order {order}.", "I want to cancel {order}, the whole order."],
    "modify_pending_order_address": [
        "Please change the address of order {order} to {address}.",
        "Can you ship order {order} to {address} instead?",
    ],
}
BEYOND_THE_ASSISTANT = {"modify_user_address", "modify_pending_order_payment"}
LOOKUPS = ["Where is my {}?", "has the {} shipped yet", "any news on the {} I ordered?", "我买的{}到哪了"]
MOST_TURNS = 12  # for one request


@dataclass
class Request:
    message: str
    writes: Counter[Write]
    answers: dict[str, str]  # by question, and by an item's SKU for what is wanted instead of it
    transcript: list[str] = field(default_factory=list)
    questions: int = 0
    written: Counter[Write] = field(default_factory=Counter)


def load(shop: Json) -> None:
    """The data has no dates, so everything was ordered and delivered just now."""
    call_command("migrate", verbosity=0)
    startup.load_models()
    products.upsert(map(_product, shop["products"].values()))
    orders.upsert(map(_order, shop["orders"].values()))
    run_due_jobs()


def _product(product: Json) -> ProductRecord:
    variants = tuple(
        VariantRecord(_price(each), sku, each["options"], None if each["available"] else 0)
        for sku, each in product["variants"].items()
    )
    return ProductRecord(product["product_id"], product["name"], "USD", variants)


def _order(order: Json) -> OrderRecord:
    return OrderRecord(
        number=order["order_id"].removeprefix("#"),
        customer_id=order["user_id"],
        status={"processed": "shipped"}.get(order["status"], order["status"]),
        placed_at=timezone.now(),
        delivered_at=timezone.now() if order["status"] == "delivered" else None,
        currency="USD",
        total=sum(map(_price, order["items"]), Decimal()),
        address=_address(order["address"]),
        items=tuple(Item(each["name"], 1, _price(each), each["options"], each["item_id"]) for each in order["items"]),
    )


def _price(item: Json) -> Decimal:
    return Decimal(f"{item['price']:.2f}")


def _address(parts: Json) -> str:
    lines = [parts["address1"], parts["address2"], parts["city"], f"{parts['state']} {parts['zip']}"]
    return ", ".join(filter(None, lines))


def state_plainly(action: str, arguments: Json, shop: Json, chance: random.Random) -> Request:
    order = shop["orders"][arguments["order_id"]]
    number, bought = order["order_id"].removeprefix("#"), {each["item_id"]: each for each in order["items"]}
    skus = arguments.get("item_ids", [])
    names = [_name(bought[sku], order) for sku in skus]
    answers = {"order": number, "items": _listed(names), "address": _address(arguments) if "zip" in arguments else ""}
    writes: list[Write] = []
    if "new_item_ids" in arguments:
        for sku, new in zip(skus, arguments["new_item_ids"], strict=True):
            wanted = shop["products"][bought[sku]["product_id"]]["variants"][new]
            answers[sku] = _wish(bought[sku]["options"], wanted["options"], chance)
            writes.append(("exchange", number, sku, new, f"{_price(wanted) - _price(bought[sku]):.2f}"))
    elif answers["address"]:
        writes = [("address", number, answers["address"])]
    else:
        writes = [("refund", number, sku) for sku in skus or [each["item_id"] for each in order["items"]]]
        writes += [] if skus else [("cancelled", number)]
    pairs = [(name, answers.get(sku)) for name, sku in zip(names, skus, strict=True)]
    slots = answers | {
        "order": order["order_id"],
        "swaps": _listed([f"{name} for {wish}" for name, wish in pairs]),
        "changes": _listed([f"{name} to {wish}" for name, wish in pairs]),
    }
    return Request(chance.choice(TEMPLATES[action]).format_map(slots), Counter(writes), answers)


def _name(item: Json, order: Json) -> str:
    """With the options that tell it from any other of that name in the order."""
    alike = [each["options"] for each in order["items"] if each["name"] == item["name"]]
    own = [_option(name, value) for name, value in item["options"].items() if any(o[name] != value for o in alike)]
    return f"the {item['name'].lower()}" + (f" ({', '.join(own)})" if own else "")


def _wish(old: Json, new: Json, chance: random.Random) -> str:
    changed = {name: value for name, value in new.items() if old[name] != value}
    if not changed:
        return "a new one of the same"
    named = f"one with {_listed([f'{name} {value}' for name, value in changed.items()])}"
    bare = f"the {', '.join(_option(name, value) for name, value in changed.items())} one"
    return chance.choice([named, bare])


def _option(name: str, value: str) -> str:
    """As an adjective."""
    return {"yes": name, "no": f"no {name}", "none": f"no {name}"}.get(
        value, f"{name} {value}" if value.isdigit() else value
    )


def _listed(things: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(things[:-1]), *things[-1:]]))


def play(buyer: str, requests: list[Request]) -> None:
    """Leaves the shop as it found it."""
    with transaction.atomic():
        session = lifecycle.open_session(identity.enrol(buyer))
        for request in requests:
            before, text = Counter(_writes(buyer)), request.message
            request.writes -= before  # One task asks for the same exchange twice.
            while text and len(request.transcript) < MOST_TURNS:
                _, reply = converse(session, text, client_id=uuid.uuid4().hex)
                request.transcript.append(f"> {text}\n{reply.text if reply else ''}")
                text = _answer(session, request)
                request.questions += text not in ("", "yes")
            after = Counter(_writes(buyer))
            undone = Counter({("undone", *each): 1 for each in before - after if each[0] != "address"})
            request.written = (after - before) + undone
        transaction.set_rollback(True)


def _answer(session: Session, request: Request) -> str:
    state = transitions.load(session)
    if state.question == "confirmation":
        return "yes"
    if state.question in ("size", "replacement"):
        bought = Order.objects.get(number=state.order_id).items
        return request.answers.get(bought[state.items[0].index if state.items else 0]["sku"], "")
    return request.answers.get(state.question or "", "")


def _writes(buyer: str) -> Iterator[Write]:
    for order in Order.objects.filter(customer__external_id=buyer):
        yield ("address", order.number, order.address)
        if order.status != Order.Status.PENDING:
            yield (order.status, order.number)
    for ticket in Ticket.objects.filter(customer__external_id=buyer, status=Ticket.Status.OPEN):
        if ticket.order is None or ticket.kind not in ("refund", "exchange"):
            yield (ticket.kind, str(ticket.order))
            continue
        number, bought = ticket.order.number, ticket.order.items
        named = [bought[each["index"]] for each in ticket.items] or bought
        if ticket.kind == "exchange":
            difference = ticket.details.get("price_difference", "0.00")
            yield from (("exchange", number, each["sku"], _wanted(each, ticket.details), difference) for each in named)
        else:
            yield from (("refund", number, each["sku"]) for each in named)
            if ticket.amount != sum(Decimal(each["price"]) for each in named):
                yield ("wrong amount", number, str(ticket.amount))


def _wanted(item: Json, details: Json) -> str:
    """The SKU that staff would send, if the ticket leaves no doubt. Options that it does not name stay as bought."""
    told = ", ".join(filter(None, (details.get("size"), details.get("replacement"))))
    if told == f"{item['name']} ({', '.join(item['options'].values())})":
        return str(item["sku"])
    fitting = []
    for variant in Variant.objects.filter(product__name=item["name"]):
        changed = [{value, f"{name}: {value}"} for name, value in variant.options.items() - item["options"].items()]
        values = set(told.split(", "))
        if len(changed) == len(told.split(", ")) and all(each & values for each in changed):
            fitting.append(variant.sku)
    return fitting[0] if len(fitting) == 1 else f"unclear: {told}"


def run_tasks(shop: Json, tasks: list[Json], seed: int, *, transcripts: bool) -> None:
    played: list[list[tuple[str, Request]]] = []
    for task in tasks:
        chance = random.Random(f"{seed} {task['id']}")
        actions = [each for each in task["evaluation_criteria"]["actions"] if each["name"] in TEMPLATES]
        if actions:
            requests = [state_plainly(each["name"], each["arguments"], shop, chance) for each in actions]
            play(shop["orders"][actions[0]["arguments"]["order_id"]]["user_id"], requests)
            played.append([(action["name"], request) for action, request in zip(actions, requests, strict=True)])
            for each in requests:
                if transcripts and (each.written != each.writes or each.questions):
                    lacking, unasked = list(each.writes - each.written), list(each.written - each.writes)
                    print(f"Task {task['id']}", *each.transcript, f"lacking {lacking}, unasked {unasked}\n", sep="\n")
    everything = [pair for task in played for pair in task]
    for action in TEMPLATES:
        outcomes = [each.written == each.writes for name, each in everything if name == action]
        print(f"{action}: {sum(outcomes)} of {len(outcomes)}")
    right = [each for _, each in everything if each.written == each.writes]
    print(
        f"requests right: {len(right)} of {len(everything)}, {sum(bool(r.questions) for r in right)} after a question"
    )
    print(f"tasks right: {sum(all(r.written == r.writes for _, r in task) for task in played)} of {len(played)}")
    print(f"requests with a write that was not asked for: {sum(bool(r.written - r.writes) for _, r in everything)}")


def count_expressible(shop: Json, tasks: list[Json]) -> None:
    """A task can be expressed if it changes neither the account's own address nor how an order was paid."""

    def pays_another_way(arguments: Json) -> bool:
        if "payment_method_id" not in arguments:
            return False
        paid = shop["orders"][arguments["order_id"]]["payment_history"][0]
        return bool(arguments["payment_method_id"] != paid["payment_method_id"])

    actions = [task["evaluation_criteria"]["actions"] for task in tasks]
    within = [each for each in actions if BEYOND_THE_ASSISTANT.isdisjoint(action["name"] for action in each)]
    noted = sum(any(pays_another_way(action["arguments"]) for action in each) for each in within)
    print(f"expressible: {len(within)} of {len(tasks)} tasks; in {noted}, staff must use another means of payment")


def run_lookups(shop: Json, seed: int) -> None:
    chance, outcomes = random.Random(seed), Counter[str]()
    for order in shop["orders"].values():
        session = lifecycle.open_session(identity.enrol(order["user_id"]))
        converse(session, chance.choice(LOOKUPS).format(chance.choice(order["items"])["name"].lower()), client_id="1")
        state, number = transitions.load(session), order["order_id"].removeprefix("#")
        lifecycle.close_session(session)
        outcomes["found" if state.order_id == number else "in a list" if number in state.listed else "missed"] += 1
    print(dict(outcomes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="picks the templates")
    parser.add_argument("--transcripts", action="store_true", help="of requests that went wrong or met a question")
    parser.add_argument("--lookups", action="store_true")
    options = parser.parse_args()
    data, task_list = (json.loads((options.folder / name).read_bytes()) for name in ("db.json", "tasks.json"))
    load(data)
    if options.lookups:
        run_lookups(data, options.seed)
    else:
        run_tasks(data, task_list, options.seed, transcripts=options.transcripts)
        count_expressible(data, task_list)
