"""A yes may be wrapped in anything that adds nothing. One word that does add something, and it is no consent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.readers import consent
from language.data import fold

YES = {
    "refund": [
        *["yeah obviously", "brilliant, push it through", "yesyes", "no objections, go ahead", "ugh, finally, yes"],
        *["like I said, yes", "100%", "happy with that, ta", "you can go ahead", "yes ffs", "uh huh"],
        *[
            "嗯呢",
            "成 就这么着",
            "没有异议，提交",
            "就是它，退吧",
            "您提交吧",
            "都说了确认",
            "这单没错",
            "肯定的呀",
            "那就弄吧",
        ],
    ],
    "change_address": [
        *["the new address is correct", "yep, send it there"],
        *["地址对的，改过去吧", "信息都对", "就寄到这里", "确认改地址"],
    ],
    "cancel_order": [
        *["I'd like to proceed", "yes I am", "sure, why not", "it all checks out, thanks so much", "yes it is :)"],
        *["yeah, I don't need it anymore", "got it, you can cancel this one", "ok, have a nice day", "yes, continue"],
        *["按你说的办", "那就麻烦您了", "想好了，把它取消掉", "核对过了，没问题", "明白了，帮忙处理一下", "这样就行"],
    ],
    "exchange": ["please process the exchange", "let's go with that", "yes, open the ticket", "可以，调换吧"],
    "complaint": ["yes, submit my complaint", "好，反馈上去"],
}
NOT_YES = {
    "refund": [
        *["yes, tomorrow", "ok I will ask my wife", "lovely weather", "you sure", "is the amount right", "so", "cool?"],
        *["obviously not", "not happy with that", "no, push it through later", "yes to the other one", "ffs", "nice"],
        *[
            "你确定",
            "您好",
            "你好呀",
            "可以嘛",
            "这个呢",
            "我有意见",
            "不一定",
            "好的我问问家人",
            "好的明天再提交",
            "金额不对",
        ],
        *["订单呢", "要客服", "快", "确认订单信息在哪", "可是", "好 可能吧", "你说了", "客服呢", "是你们的问题"],
    ],
    "change_address": ["改一下", "要新地址", "地址不对", "改个地址", "the address is not right", "我再改"],
    "exchange": ["换尺码", "换个订单"],
    "cancel_order": [
        *["got it", "have a good day", "I understand", "why not", "ok, continue", "yes if you would refund me", "I am"],
        *["I'm not really sure", "don't go ahead", "I'd rather not", "it looks wrong", "ok, hold off", "good morning"],
        *["知道了", "收到", "怎么处理", "我来处理", "不接受", "没想好", "不太好", "先不提交", "麻烦了", "我看过了"],
    ],
}
PLAIN = [
    *["yes", "Yes please!", "ok, go ahead", "sure thing, thanks", "👍", "yep that's right", "hell yes dude", "ＯＫ"],
    *["好的", "嗯嗯", "对头", "这下对了", "確認", "可以的，帮我提交吧", "对，就是这个"],
]
RESERVATIONS = [
    *["?", " but", " if it's free", " not", " wait", "...", " tomorrow", " the lamp", " 12345"],
    *["吗", "？", "不过", "，等等", "不", "🤔"],
]
LOOK_ALIKES = [
    *["I guess", "is that right", "is it ok", "yeah right", "not ok", "thanks", "do i", "can you confirm", ""],
    *["不可以", "好不好", "是不是", "我确认一下", "行了行了", "好像是", "可能吧", "要不", "谢谢"],
]


def consents(text, task="refund"):
    return bool(consent.agrees(fold(text), task))


@pytest.mark.parametrize("task", YES)
def test_these_consent(task):
    assert [text for text in YES[task] if not consents(text, task)] == []


@pytest.mark.parametrize("task", NOT_YES)
def test_these_do_not(task):
    assert [text for text in NOT_YES[task] if consents(text, task)] == []


def test_plain_consent_and_what_only_looks_like_it():
    assert [text for text in [*PLAIN, *LOOK_ALIKES] if consents(text)] == PLAIN


@given(st.lists(st.sampled_from(PLAIN), min_size=1, max_size=3), st.sampled_from(RESERVATIONS), st.integers(0, 3))
def test_any_reservation_anywhere_spoils_consent(words, reservation, place):
    words.insert(place, reservation)
    assert not consents(" ".join(words))


@pytest.mark.parametrize(
    ("text", "task", "counts"),
    [
        ("yes, cancel it", "cancel_order", True),
        ("yes, cancel it", "change_address", False),
        ("Yes, go ahead with the refund", "refund", True),
        ("please proceed with the cancellation", "cancel_order", True),
        ("cancel", "cancel_order", False),
        ("确认退款", "refund", True),
        ("确认退款", "exchange", False),
        ("好的，取消", "refund", False),
        ("不退", "refund", False),
    ],
)
def test_naming_an_action_is_consent_only_to_that_action(text, task, counts):
    assert consents(text, task) is counts


@pytest.mark.parametrize(("product", "status"), [("jacket", "cancelled"), ("kettle", "pending")])
def test_consent_that_names_a_product_holds_only_for_its_order(chat, api, product, status):
    order = {"id": "7001", "customer_id": chat.customer.external_id, "status": "pending", "currency": "USD"}
    order |= {"placed_at": "2026-01-05T10:00:00Z", "total": "9.00"}
    api("service").post("/api/v1/orders", [order | {"items": [{"name": "Jacket", "quantity": 1, "price": "9.00"}]}])
    chat.say("cancel order 7001")
    chat.say(f"yes, cancel the {product}")
    assert api("service").get("/api/v1/orders/7001").json()["status"] == status
