from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chat.readers.builtin import parsing, targets
from shop.models import Order
from tests.readers.conftest import view_of

pytestmark = pytest.mark.django_db
NOW = datetime(2026, 3, 18, 12, tzinfo=UTC)


def order(number, name, days_ago=0, status="shipped", tracking="", delivered_at=None, **options):
    items = [{"name": name, "quantity": 1, "options": options}]
    placed_at = NOW - timedelta(days=days_ago)
    return Order(
        pk=hash(number),
        number=number,
        items=items,
        placed_at=placed_at,
        status=status,
        tracking_number=tracking,
        delivered_at=delivered_at,
    )


JACKET = order("W1234567", "Fleece Jacket", 1, "pending")
SHOES = order("202603110042", "轻便跑步鞋 包邮", 7, tracking="ZT998877665")
HEADPHONES = order("R-2051", "Wireless Headphones", 15, "delivered", delivered_at=NOW - timedelta(days=2))
LAMP = order("1001", "护眼台灯", 60, "delivered")
ORDERS = [JACKET, SHOES, HEADPHONES, LAMP]


def target(text, orders=ORDERS, **state):
    view = view_of(text, orders, NOW, **state)
    parsed = parsing.parse(text, view)
    return targets.find(parsed, view, "refund", parsed.clauses)[0]


def find(text, orders=ORDERS, **state):
    named = target(text, orders, **state).orders
    return tuple(each for each in orders if each.number in named)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("查一下订单２０２６０３１１００４２谢谢", SHOES),
        ("where is #w1234567?", JACKET),
        ("order1001", LAMP),
        ("1234567", JACKET),
        ("r2051", HEADPHONES),
        ("2026 0311 0042", SHOES),
        ("尾号042的", SHOES),
        ("the one ending in 4567", JACKET),
        ("parcel ZT998877665", SHOES),
        ("my coat", JACKET),
        ("那件外套", JACKET),
        ("the trainers, in size 44", SHOES),
        ("那雙鞋", SHOES),
        ("my hedphones", HEADPHONES),
        ("the earbuds", HEADPHONES),
        ("the light I paid $1001 for", LAMP),
        ("护眼的那个", LAMP),
        ("the one I ordered yesterday", JACKET),
        ("上周买的", SHOES),
        ("前天收到的", HEADPHONES),
        ("还没发货的那单", JACKET),
        ("my latest order", JACKET),
        ("最早那单", LAMP),
    ],
)
def test_ways_to_name_an_order(text, expected):
    assert find(text) == (expected,)


@pytest.mark.parametrize(
    ("text", "expected"), [("the second one", SHOES), ("第一个", LAMP), ("2", SHOES), ("the last one", JACKET)]
)
def test_position_counts_in_the_list_as_shown(text, expected):
    assert find(text, listed=[LAMP.number, SHOES.number, JACKET.number]) == (expected,)


@pytest.mark.parametrize("text", ["wait a second", "the ninth one", "7", "我的包裹包邮吗"])
def test_words_that_name_no_order(text):
    assert not target(text, listed=[LAMP.number, SHOES.number]).names_something


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("not that one, the headphones", (HEADPHONES,)),
        ("the headphones, not the jacket", (HEADPHONES,)),
        ("not the jacket but the lamp", (LAMP,)),
        ("不是外套是耳机", (HEADPHONES,)),
        ("外套不退，退耳机", (HEADPHONES,)),
        ("don't refund the jacket, refund the shoes", (SHOES,)),
        ("not W1234567", ()),
        ("the other one", ()),
        ("不是这个", ()),
    ],
)
def test_exclusion(text, matches):
    assert find(text, order_id=JACKET.number) == matches
    assert matches or target(text, order_id=JACKET.number).excluded == (JACKET.number,)


@pytest.mark.parametrize("text", ["I have not received the jacket", "是不是外套还没发", "外套不是说今天发吗"])
def test_other_negatives_exclude_nothing(text):
    assert find(text) == (JACKET,)


def test_a_number_or_product_that_is_not_theirs_is_never_taken_for_the_order_in_hand():
    assert target("cancel that order 99887766", order_id=LAMP.number).unknown_number == "99887766"
    assert target("cancel the kettle", order_id=LAMP.number).unknown_item


def test_several_fit_until_a_detail_tells_them_apart():
    red, blue = order("5001", "Electric Kettle", 1, colour="red"), order("5002", "Tea Kettle", 40, colour="blue")
    assert find("the kettle", [red, blue]) == (red, blue)
    assert find("the tea kettle", [red, blue]) == (blue,)
    assert find("the blue kettle", [red, blue]) == (blue,)
    assert find("昨天买的水壶", [red, blue]) == (red,)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(
    st.from_regex(r"[A-Z]{0,2}[1-9][0-9]{4,17}", fullmatch=True),
    st.sampled_from(["订单{}到哪了", "#{}", "is {} late?", "退{}。"]),
)
def test_any_number_is_found_wherever_it_stands(number, sentence):
    mine = order(number, "Tent")
    assert find(sentence.format(number), [LAMP, mine]) == (mine,)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(
    st.text(max_size=30)
    | st.lists(st.sampled_from(["not ", "the ", "lamp", "不是", "外套", ",", "1001", "other one"])).map("".join)
)
def test_a_match_is_one_of_the_given_orders_and_never_an_excluded_one(text):
    found = target(text.replace("\0", ""), order_id=LAMP.number)
    assert found.orders.keys() <= {each.number for each in ORDERS} - set(found.excluded)
