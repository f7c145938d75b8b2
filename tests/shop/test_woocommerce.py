import base64
import hmac
import json
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from jobs.models import Job
from shop import orders, sync, tasks, tickets
from shop.backends import Backend, ShopRefused, ShopUnavailable, woocommerce
from shop.models import ConfirmedChange, Order, Product, Ticket
from tests.shop.conftest import document, record
from tests.shop.scripted_shop import error


@pytest.fixture
def customer(make_customer):
    return make_customer("12")


@pytest.fixture
def order(woo, customer):
    woo.orders[501] = document(501, number="SHOP-7")
    list(sync.pull())
    return Order.objects.get()


def test_sync_misses_nothing_when_orders_share_a_second_or_change_meanwhile(woo, monkeypatch):
    monkeypatch.setattr(woocommerce.client, "PAGE_SIZE", 3)
    for number in range(1, 15):
        woo.orders[number] = document(number, date_modified_gmt=f"2026-04-01T10:{max(number, 7):02}:00")
    woo.after_listing = lambda: (
        len(woo.requests) == 5 and woo.orders[8].update(date_modified_gmt="2026-04-01T11:00:00", status="completed")
    )
    call_command("sync_orders")
    assert Order.objects.count() == 14
    assert Order.objects.get(status="shipped").number == "8"

    woo.requests.clear()
    call_command("sync_orders")
    assert [request.query["modified_after"] for request in woo.requests[:2]] == ["2026-04-01T10:59:00"] * 2


def test_the_schedule_syncs_and_one_odd_order_does_not_stop_it(woo, settle, settings, staff):
    settings.WOOCOMMERCE_STATUSES = "packed=pending"
    statuses = ["packed", "mystery", "checkout-draft", "on-hold"]
    woo.orders = {n: document(n, status=status, customer_id=0) for n, status in enumerate(statuses, 1)}
    tasks.schedule()
    settle()
    assert sorted(Order.objects.values_list("number", "customer")) == [("1", None), ("4", None)]
    support = staff("support")
    assert "WOOCOMMERCE_STATUSES" in support.get("/admin/shop/order/").text
    woo.orders[2]["status"] = "processing"
    list(sync.pull())
    assert "WOOCOMMERCE_STATUSES" not in support.get("/admin/shop/order/").text


def test_a_wrong_key_or_plain_http_is_named(woo, settings):
    settings.WOOCOMMERCE_SECRET = "wrong"
    with pytest.raises(CommandError, match="WOOCOMMERCE_KEY"):
        call_command("sync_orders")
    settings.WOOCOMMERCE_URL = settings.WOOCOMMERCE_URL.replace("http://127.0.0.1", "shop")
    with pytest.raises(CommandError, match="https://"):
        call_command("sync_orders")


@pytest.mark.parametrize("reply", [None, (503, {}, b""), (200, {}, b"<html>"), (200, {}, {"id": 501}), (200, {}, [])])
def test_a_broken_shop_is_an_error_and_nothing_changes(woo, order, confirm, reply):
    woo.forced["GET"] = reply
    with pytest.raises(ShopUnavailable):
        confirm("cancel", order)
    assert (Order.objects.get().status, woo.writes) == ("pending", [])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(400, "woocommerce_rest_shop_order_invalid_id"), "no such order"),
        (error(400, "rest_invalid_param"), "rejected the request"),
        (error(404, "rest_no_route"), "permalinks"),
        ((501, {}, b"Method Not Implemented"), "ModSecurity"),
    ],
)
def test_a_refusal_that_no_retry_would_cure_names_its_cause(woo, order, confirm, reply, cause):
    woo.forced["PUT"] = reply
    with pytest.raises(ShopRefused, match=cause):
        confirm("cancel", order)


def test_the_order_is_read_afresh_before_a_write(woo, order, confirm):
    woo.orders[501]["status"] = "completed"
    outcome = confirm("cancel", order, expected="at_once")
    assert (outcome.done, outcome.order.status, woo.writes) == (False, "shipped", [])


def test_another_order_with_our_number_as_its_id_is_never_touched(woo, make_order, confirm):
    woo.orders[1001] = document(1001, number="SHOP-9")
    with pytest.raises(ShopRefused):
        confirm("cancel", make_order())
    assert (woo.writes, ConfirmedChange.objects.count()) == ([], 0)


def test_money_moves_only_after_approval_and_once(woo, order, confirm, staff, later):
    woo.orders[501]["refunds"] = [{"id": 1, "reason": "chipped", "total": "-8.00"}]
    assert not confirm("cancel", order).done  # The amount shown was 58.00.
    ticket = confirm("cancel", Order.objects.get()).ticket
    later()
    assert woo.writes == [("PUT", {"status": "cancelled"})]

    tickets.decide(ticket, True, "", staff("supervisor").user)
    woo.lose_next_write_reply = True
    later(failures=True)
    later()
    refund = {"amount": "50.00", "reason": f"Regulars ticket {ticket.pk}", "api_refund": False}
    ((method, body),) = woo.writes[1:]
    assert (method, {name: body[name] for name in refund}, woo.moved_money, woo.restocked) == ("POST", refund, 0, 0)
    assert Order.objects.get().status == "refunded"


def test_an_unpaid_order_is_not_repaid(woo, order, confirm, staff, later):
    woo.orders[501]["date_paid_gmt"] = None
    tickets.decide(confirm("cancel", order).ticket, True, "", staff("supervisor").user)
    later()
    assert woo.writes == [("PUT", {"status": "cancelled"})]


def test_a_refund_that_the_gateway_refuses_waits_for_a_person(woo, order, confirm, staff, later):
    woo.forced["POST"] = error(500, "woocommerce_rest_cannot_create_order_refund")
    tickets.decide(confirm("cancel", order).ticket, True, "", staff("supervisor").user)
    later(failures=True)
    assert "payment gateway" in Job.objects.get(parked=True).error
    assert Ticket.objects.waiting().get().state == "by_hand"


@pytest.mark.parametrize("asks_again", [True, False])
def test_a_cancellation_whose_answer_was_lost_still_gets_its_repayment(woo, order, confirm, later, asks_again):
    woo.lose_next_write_reply = True
    with pytest.raises(ShopUnavailable):
        confirm("cancel", order, key="k")
    if asks_again:
        assert confirm("cancel", order, key="k").done
    later()
    assert (len(woo.writes), Ticket.objects.get().kind, Order.objects.get().status) == (1, "refund", "cancelled")


def test_a_cancellation_that_never_arrived_is_not_carried_out_later(woo, order, confirm, later):
    woo.forced["PUT"] = 503, {}, b""
    with pytest.raises(ShopUnavailable):
        confirm("cancel", order)
    woo.forced.clear()
    later()
    assert (woo.writes, Ticket.objects.count(), Order.objects.get().status) == ([], 0, "pending")


class ReadOnlyShop(Backend):
    def fetch(self, order):
        return record(order.number, status="delivered", delivered_at=datetime(2026, 1, 1, tzinfo=UTC))


def test_a_shop_can_bring_its_own_back_end(settings, make_order):
    settings.SHOP_BACKEND = f"{__name__}.ReadOnlyShop"
    assert orders.fresh(make_order()).status == "delivered"


@pytest.fixture
def post(db, client, settings):
    settings.WOOCOMMERCE_WEBHOOK_SECRET = "s3cret"

    def send(content, topic="order.updated", secret=b"s3cret"):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        signature = base64.b64encode(hmac.digest(secret, body, "sha256")).decode()
        headers = {"X-WC-Webhook-Topic": topic, "X-WC-Webhook-Signature": signature}
        return client.post("/webhooks/woocommerce", body, "application/json", headers=headers).status_code

    return send


def test_only_signed_webhooks_count(post, settings):
    assert post(document(1), secret=b"other") == 401
    assert post(b"webhook_id=3", secret=b"") == 200
    assert post(b"[1]") == 400
    assert post({"id": 4, "name": "Mug"}, topic="product.updated") == 200
    settings.WOOCOMMERCE_WEBHOOK_SECRET = ""
    assert post(document(1), secret=b"") == 404
    assert not Order.objects.exists()


def test_a_late_webhook_does_not_turn_the_clock_back(post):
    assert post(document(1, status="completed", date_modified_gmt="2026-05-01T00:00:00")) == 200
    assert post(document(1), topic="order.created") == 200
    assert Order.objects.get().status == "shipped"


def test_a_deleted_order_will_not_ship(post):
    post(document(1))
    post({"id": 1}, topic="order.deleted")
    assert Order.objects.get().status == "cancelled"


def product(number, name, **fields):
    usual = {"type": "simple", "status": "publish", "price": "12", "date_modified_gmt": "2026-04-01T10:00:00"}
    return {"id": number, "name": name, "stock_quantity": None, "stock_status": "instock"} | usual | fields


def on_sale():
    found = Product.objects.filter(published=True)
    return {each.name: [(v.options, v.price, v.stock) for v in each.variants.all()] for each in found}


def test_the_catalogue_follows_the_shop(woo, post, settle, monkeypatch):
    monkeypatch.setattr(woocommerce.client, "PAGE_SIZE", 1)
    sizes = [
        product(3, "", attributes=[{"name": "Size", "option": "S"}], stock_quantity=4),
        product(4, "", attributes=[{"name": "Size", "option": "L"}], price="14.5", stock_status="outofstock"),
    ]
    attributes = [{"name": "Size", "options": ["S", "L"], "variation": True}, {"name": "Fabric", "options": ["Linen"]}]
    woo.products = {
        1: product(1, "Cup &amp; saucer", description="<p>Glazed.</p>"),
        2: product(2, "Apron", type="variable", attributes=attributes, children=sizes),
        5: product(5, "Teapot", status="draft"),
        6: product(6, "Broken", price="lots"),
    }
    tasks.schedule()
    settle()
    assert on_sale() == {"Cup & saucer": [({}, 12, None)], "Apron": [({"Size": "S"}, 12, 4), ({"Size": "L"}, 14.5, 0)]}
    assert Product.objects.get(name="Apron").attributes == {"Fabric": "Linen"}

    sizes[0]["stock_quantity"] = 3
    post({"id": 3, "type": "variation", "parent_id": 2}, topic="product.updated")
    settle()
    del woo.products[1]
    assert (on_sale()["Apron"][0][2], len(on_sale())) == (3, 2)
    call_command("sync_orders", "--all")
    assert list(on_sale()) == ["Apron"]
