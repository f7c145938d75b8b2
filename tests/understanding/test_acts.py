import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.understanding import acts, cues
from chat.understanding.reading import read

CONSENT = [
    "yes",
    "Yes please!",
    "ok, go ahead",
    "sure thing, thanks",
    "👍",
    "yep that's right",
    "好的",
    "嗯嗯",
    "对头",
    "这下对了",
    "hell yes dude",
    "確認",
    "可以的，帮我提交吧",
    "对，就是这个",
    "ＯＫ",
]
RESERVATIONS = [
    "?",
    " but",
    " if it's free",
    " not",
    " wait",
    "...",
    " tomorrow",
    " the lamp",
    " 12345",
    "吗",
    "？",
    "不过",
    "，等等",
    "不",
    "🤔",
]


def act(text, task="refund"):
    return acts.act_of(cues.plain(text), task=task, confirming=True)


@pytest.mark.parametrize("text", CONSENT)
def test_plain_consent(text):
    assert act(text) == "affirm"


@given(st.lists(st.sampled_from(CONSENT), min_size=1, max_size=3), st.sampled_from(RESERVATIONS), st.integers(0, 3))
def test_any_reservation_anywhere_spoils_consent(words, reservation, place):
    words.insert(place, reservation)
    assert act(" ".join(words)) != "affirm"


@pytest.mark.parametrize(
    "text",
    [
        "I guess",
        "is that right",
        "is it ok",
        "yeah right",
        "not ok",
        "thanks",
        "do i",
        "can you confirm",
        "不可以",
        "好不好",
        "是不是",
        "我确认一下",
        "行了行了",
        "好像是",
        "可能吧",
        "要不",
        "你确定",
        "谢谢",
        "",
    ],
)
def test_what_only_looks_like_consent(text):
    assert act(text) != "affirm"


@pytest.mark.parametrize(
    ("text", "task", "consents"),
    [
        ("yes, cancel it", "cancel_order", True),
        ("yes, cancel it", "change_address", False),
        ("yes, cancel the jacket", "cancel_order", True),
        ("cancel the jacket", "cancel_order", False),
        ("好的，换靴子", "exchange", False),
        ("Yes, go ahead with the refund", "refund", True),
        ("please proceed with the cancellation", "cancel_order", True),
        ("cancel", "cancel_order", False),
        ("确认退款", "refund", True),
        ("确认退款", "exchange", False),
        ("好的，取消", "refund", False),
        ("不退", "refund", False),
    ],
)
def test_naming_an_action_is_consent_only_to_that_action(text, task, consents):
    assert (act(text, task) == "affirm") is consents


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("expected", "texts"),
    {
        "deny": ["no thanks", "nope", "不要", "不对"],
        "hesitate": ["hmm, let me think", "好的我再想想"],
        "correct": ["yes but it's the other order", "不对，是台灯"],
        "drop": ["nah, I'll keep them", "I don't want to return it after all", "别退了", "那就算了"],
        "resume": ["right, back to my return", "我们继续吧"],
        "why": ["why do you need my order number?", "要地址干嘛"],
        "repeat": ["sorry, say that again?", "再說一次"],
        "restart": ["can we start over", "从头开始吧"],
    }.items(),
)
def test_repair(expected, texts):
    readings = [read(text, expecting="confirmation", task="refund") for text in texts]
    assert [reading.act for reading in readings] == [expected] * len(texts)


@pytest.mark.parametrize(("product", "status"), [("jacket", "cancelled"), ("kettle", "pending")])
def test_consent_that_names_a_product_holds_only_for_its_order(chat, api, product, status):
    order = {"id": "7001", "customer_id": chat.customer.external_id, "status": "pending", "currency": "USD"}
    order |= {"placed_at": "2026-01-05T10:00:00Z", "total": "9.00"}
    api("service").post("/api/v1/orders", [order | {"items": [{"name": "Jacket", "quantity": 1, "price": "9.00"}]}])
    chat.say("cancel order 7001")
    chat.say(f"yes, cancel the {product}")
    assert api("service").get("/api/v1/orders/7001").json()["status"] == status
