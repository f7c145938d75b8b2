import pytest

from chat.context.material import ToolUse
from chat.readers.model.guards import Evidence


def shown(data, message="", status="ok", name="get_order"):
    return ToolUse("1", name, "{}", {"status": status, "message": message, "data": data})


SHIPPED = shown({"order_id": "A-77001", "status": "shipped", "total": "1289.50 USD", "tracking_number": "ZT7700112233"})
CANCELLED = shown({"order_id": "88002", "status": "cancelled", "total": "20.00 USD"})
TICKET = shown({"tickets": [{"id": 412, "kind": "refund", "status": "open", "order_id": "A-77001"}]})
ARTICLE = shown({"articles": [{"title": "Shipping", "text": "Free over $49. 满99元包邮。"}]})


@pytest.mark.parametrize(
    ("reply", "claim"),
    [
        ("Order 55512 is fine.", "number"),
        ("That is order #123.", "number"),
        ("您的订单号是２０２６１１０９。", "number"),
        ("Tracking: **ZT99**00112233", "number"),
        ("You will get $30 back.", "amount"),
        ("The total is 45.90.", "amount"),
        ("会退您59元。", "amount"),
        ("I've cancelled it for you.", "action"),
        ("No problem, I have gone ahead and canceled your order!", "action"),
        ("Your refund has been processed.", "action"),
        ("Your order is on its way.", "action"),
        ("It hasn't shipped, so I cancelled it.", "action"),
        ("I have updated your delivery address.", "action"),
        ("A return request has been submitted.", "action"),
        ("已为您取消订单。", "action"),
        ("您的訂單已經發貨。", "action"),
        ("退款成功，请查收。", "action"),
        ("地址已修改。", "action"),
    ],
)
def test_a_claim_with_no_tool_result_is_caught(reply, claim):
    assert Evidence.of([]).unsupported(reply) == claim


@pytest.mark.parametrize(
    "reply",
    [
        "Noted, thank you.",
        "Your size is 42, and you like deliveries after 18:00 from 2026-03-01.",
        "Would you like it cancelled?",
        "It has not been shipped yet.",
        "Once it has shipped, you will get a message.",
        "Orders are shipped within 2 days, and can be cancelled until then.",
        "I will call [PHONE:k3f9].",
        "如果已经发货，可以申请退款。",
        "已发货的订单需要人工审核。",
    ],
)
def test_a_reply_that_claims_nothing_passes(reply):
    assert Evidence.of([]).unsupported(reply) is None


@pytest.mark.parametrize(
    ("reply", "claim"),
    [
        ("Order A-77001 has shipped; its tracking number is ZT7700112233. It cost $1,289.50.", None),
        ("订单88002已取消，金额是20元。", None),
        ("Order 88002 was cancelled, and order A-77001 has shipped.", None),
        ("Shipping is free over $49, 满99元包邮。", None),
        ("Your refund request has been submitted as ticket 412.", None),
        ("Order A-77001 has been cancelled.", "action"),
        ("I found order 88002. It has shipped.", "action"),
        ("Order A-77001 has been delivered.", "action"),
        ("Your refund has been approved.", "action"),
        ("Order 77001 has shipped.", "number"),
        ("It cost $1,289.", "amount"),
        ("It cost $412.", "amount"),
    ],
)
def test_a_claim_must_match_the_result_for_that_order(reply, claim):
    assert Evidence.of([SHIPPED, CANCELLED, TICKET, ARTICLE]).unsupported(reply) == claim


def test_an_order_that_was_not_found_may_be_named_only_to_say_so():
    evidence = Evidence.of([SHIPPED, shown({}, "No such order.", "empty")], ["where is 99999"])
    assert evidence.unsupported("I could not find order 99999.") is None
    assert evidence.unsupported("Order 99999 will arrive tomorrow.") == "number"


def test_the_customers_own_figure_may_be_repeated_but_not_promised():
    evidence = Evidence.of([], ["my budget is $50"])
    assert evidence.unsupported("I will keep within $50.") is None
    assert evidence.unsupported("We will refund you $50.") == "amount"


def test_neither_memory_nor_a_failed_call_is_evidence():
    uses = [shown({"text": "You said: order 55512"}, name="search_memory"), shown({}, "Bad order 55512", "error")]
    assert Evidence.of(uses).unsupported("Order 55512 is yours.") == "number"
