from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.understanding.orders import resolve

NOW = datetime(2026, 3, 18, 12, tzinfo=UTC)


def order(number, name, days_ago=0, status="shipped", tracking="", delivered_at=None, **options):
    items = [{"name": name, "options": options}]
    placed_at = NOW - timedelta(days=days_ago)
    return SimpleNamespace(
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


def find(text, orders=ORDERS, **context):
    return resolve(text, orders, now=NOW, **context)


@pytest.mark.parametrize(
    ("text", "expected", "by"),
    [
        ("查一下订单２０２６０３１１００４２谢谢", SHOES, "number"),
        ("where is #w1234567?", JACKET, "number"),
        ("order1001", LAMP, "number"),
        ("1234567", JACKET, "number"),
        ("r2051", HEADPHONES, "number"),
        ("2026 0311 0042", SHOES, "number"),
        ("尾号042的", SHOES, "number"),
        ("the one ending in 4567", JACKET, "number"),
        ("parcel ZT998877665", SHOES, "number"),
        ("my coat", JACKET, "item"),
        ("那件外套", JACKET, "item"),
        ("the trainers, in size 44", SHOES, "item"),
        ("那雙鞋", SHOES, "item"),
        ("my hedphones", HEADPHONES, "item"),
        ("the earbuds", HEADPHONES, "item"),
        ("the light I paid $1001 for", LAMP, "item"),
        ("护眼的那个", LAMP, "item"),
        ("the one I ordered yesterday", JACKET, "date"),
        ("上周买的", SHOES, "date"),
        ("前天收到的", HEADPHONES, "date"),
        ("还没发货的那单", JACKET, "status"),
        ("my latest order", JACKET, "position"),
        ("最早那单", LAMP, "position"),
    ],
)
def test_ways_to_name_an_order(text, expected, by):
    found = find(text)
    assert (found.matches, found.by) == ((expected,), by)


@pytest.mark.parametrize(
    ("text", "expected"), [("the second one", SHOES), ("第一个", LAMP), ("2", SHOES), ("the last one", JACKET)]
)
def test_position_counts_in_the_list_as_shown(text, expected):
    assert find(text, listed=[LAMP.number, SHOES.number, JACKET.number]).matches == (expected,)


@pytest.mark.parametrize(
    "text", ["wait a second", "the ninth one", "7", "我的包裹包邮吗", "call my phone number [PHONE:k1001]"]
)
def test_words_that_name_no_order(text):
    found = find(text, listed=[LAMP.number, SHOES.number])
    assert (found.matches, found.unknown_number, found.unknown_item) == ((), None, False)


def test_a_pronoun_means_the_order_in_hand():
    assert find("把它退了", focus=LAMP.number).matches == (LAMP,)
    assert find("return it").matches == ()


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("not that one, the headphones", (HEADPHONES,)),
        ("the headphones, not the jacket", (HEADPHONES,)),
        ("not the jacket but the lamp", (LAMP,)),
        ("不是外套是耳机", (HEADPHONES,)),
        ("外套不退，退耳机", (HEADPHONES,)),
        ("don't cancel the jacket, cancel the shoes", (SHOES,)),
        ("not W1234567", ()),
        ("the other one", ()),
        ("不是这个", ()),
    ],
)
def test_exclusion(text, matches):
    found = find(text, focus=JACKET.number)
    assert (found.matches, found.excluded) == (matches, (JACKET,))


@pytest.mark.parametrize("text", ["I have not received the jacket", "是不是外套还没发", "外套不是说今天发吗"])
def test_other_negatives_exclude_nothing(text):
    assert find(text).matches == (JACKET,)


def test_a_number_or_product_that_is_not_theirs_is_never_taken_for_the_order_in_hand():
    assert find("cancel that order 99887766", focus=LAMP.number).unknown_number == "99887766"
    found = find("cancel that kettle", focus=LAMP.number)
    assert (found.matches, found.unknown_item) == ((), True)


def test_several_fit_until_a_detail_tells_them_apart():
    red, blue = order("5001", "Electric Kettle", 1, colour="red"), order("5002", "Tea Kettle", 40, colour="blue")
    assert find("the kettle", [red, blue]).matches == (red, blue)
    assert find("the tea kettle", [red, blue]).matches == (blue,)
    assert find("the blue kettle", [red, blue]).matches == (blue,)
    assert find("昨天买的水壶", [red, blue]).matches == (red,)


@given(
    st.from_regex(r"[A-Z]{0,2}[1-9][0-9]{4,17}", fullmatch=True),
    st.sampled_from(["订单{}到哪了", "#{}", "is {} late?", "退{}。"]),
)
def test_any_number_is_found_wherever_it_stands(number, sentence):
    mine = order(number, "Tent")
    assert find(sentence.format(number), [LAMP, mine]).matches == (mine,)


@given(
    st.text(max_size=30)
    | st.lists(st.sampled_from(["not ", "the ", "lamp", "不是", "外套", ",", "1001", "other one"])).map("".join)
)
def test_a_match_is_one_of_the_given_orders_and_never_an_excluded_one(text):
    found = find(text, focus=LAMP.number)
    assert all(each in ORDERS and each not in found.excluded for each in found.matches)
    assert bool(found.matches) == bool(found.by)
