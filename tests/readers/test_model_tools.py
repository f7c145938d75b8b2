import json

import pytest

from chat import checks, turn
from chat import commands as c
from chat.readers.model import tools
from language import tokens
from sessions_app import messages
from shop.items import Line
from tests.assistant.conftest import BASKET, Shopper


def run(shopper, name, text="one more thing", **arguments):
    view = turn.look(shopper.session, [messages.append(shopper.session, "customer", text)])
    result = tools.run(view, name, json.dumps(arguments))
    return result, checks.apply([result.command], view) if result.command else []


def test_the_schemas_are_small():
    assert tokens.count(json.dumps(tools.schemas(), separators=(",", ":"))) < 900


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("approve_refund", {}),
        ("confirm", {}),
        ("get_order", {}),
        ("get_order", {"order_id": ["1"]}),
        ("get_order", {"order_id": "1", "customer_id": "2"}),
        ("start_task", {"task": "memory"}),
        ("start_task", {"task": "refund", "fields": "all of it"}),
        ("start_task", {"task": "refund", "items": ["a yacht"]}),
        ("start_task", {"task": "refund", "order_id": "12345"}),
        ("amend_task", {"fields": {"size": "41"}}),
        ("remember", {"attribute": "shoe_size", "value": "41", "quote": "I wear 41"}),
        ("forget", {"quote": "forget everything"}),
    ],
)
def test_a_call_that_makes_no_sense_is_no_command_and_is_told_why(shopper, name, arguments):
    result, commands = run(shopper, name, **arguments)

    assert (result.status, commands) == ("error", [])
    assert result.message


def test_someone_elses_order_looks_like_one_that_does_not_exist(shopper):
    theirs = shopper.numbers["strangers"]

    assert run(shopper, "get_order", order_id=theirs) == run(shopper, "get_order", order_id="404")
    [start] = run(shopper, "start_task", f"cancel {theirs}", task="cancel_order", order_id=theirs)[1]
    assert start.target == c.Target(unknown_number=theirs)


def test_items_are_resolved_and_nobody_gets_more_than_they_bought(db):
    shopper = Shopper("picnic")
    [start] = run(shopper, "start_task", task="refund", items=["9 x enamel mug", "cool bag"])[1]

    assert start.target.orders == {shopper.numbers["picnic"]: (Line(1, 3), Line(2, 1))}


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"title": "Quince Studio"}, {"title": "Quince Studio"}),
        ({"title": "Quince Studio Holdings"}, {}),
        ({"tax_number": "GB123456789", "approved": "yes"}, {}),
    ],
)
def test_a_field_holds_only_the_customers_own_words(shopper, fields, kept):
    [start] = run(shopper, "start_task", "an invoice for Quince Studio, please", task="invoice", fields=fields)[1]

    assert start.fields == kept


def test_a_whole_order_can_be_named_by_anything_in_it(db):
    shopper = Shopper("desk", "picnic")
    [start] = run(shopper, "start_task", task="cancel_order", order_id="lamp")[1]

    assert start.target == c.Target({shopper.numbers["desk"]: ()}, scope="all")


def test_an_items_price_is_what_was_paid_after_the_orders_discount(db):
    [order] = run(Shopper("picnic"), "find_orders")[0].data["orders"]

    assert [item["price"] for item in order["items"]] == ["36.00", "9.00", "27.00"]


@pytest.mark.parametrize(
    ("fields", "read"),
    [
        ({"size": "one size up"}, {"size_step": "1"}),
        ({"size": "size 41"}, {"size": "41"}),
        ({"size": "my usual"}, {"size": c.AS_BEFORE}),
        ({"replacement": "the green ones"}, {"replacement": "green"}),
        ({"replacement": "same"}, {"replacement": c.SAME}),
    ],
)
def test_the_customers_words_for_an_exchange_become_the_catalogues_values(db, fields, read):
    shopper = Shopper("sandals", products={"sandals": BASKET["products"]["sandals"]})
    text = f"swap them: {next(iter(fields.values()))}"
    [start] = run(shopper, "start_task", text, task="exchange", items=["sandals"], fields=fields)[1]

    assert read.items() <= start.fields.items()
