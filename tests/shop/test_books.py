"""A connected shop's books never change by surprise."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from customers.vault import references
from jobs.models import Job
from shop import orders, rules, sync, tickets
from shop.backends import Backend, ShopUnavailable
from shop.backends.woocommerce import refunds
from shop.items import Line
from shop.models import Order, Ticket
from tests.shop.conftest import document, goods
from tests.shop.scripted_shop import gross, lines_of

LAMP, BULB = Line(0, 1), Line(1, 1)


def line(number, name, quantity, total, tax=None):
    made = {"id": number, "name": name, "quantity": quantity, "price": float(total) / quantity, "total": total}
    return made | {"total_tax": tax or "0.00", "taxes": [{"id": 1, "total": tax}] if tax else []}


@pytest.fixture
def customer(make_customer):
    return make_customer("12")


@pytest.fixture
def place(woo, customer):
    def make(**fields):
        woo.orders[501] = document(501, **fields)
        list(sync.pull())
        return Order.objects.get()

    return make


@pytest.fixture
def taxed(woo, place):
    """100.00 of goods, 8.25 of tax and 5.00 of shipping."""
    woo.tax_rates = {"OR": Decimal("0.0825")}
    bought = [line(1, "Lamp", 1, "60.00", "4.95"), line(2, "Bulb", 2, "40.00", "3.30")]
    return place(line_items=bought, shipping_lines=[{"id": 3, "total": "5.00"}], total="113.25", total_tax="8.25")


@pytest.fixture
def move(customer, confirm):
    def ask(order, address, **fields):
        details = {"address": references.store(customer, "ADDRESS", address)}
        return confirm("change_address", Order.objects.get(pk=order.pk), details=details, **fields)

    return ask


@pytest.fixture
def repay(confirm, supervisor, later):
    def approve(order, *lines, amount=None):
        ticket = confirm("refund", Order.objects.get(pk=order.pk), asking=lines).ticket
        tickets.decide(ticket, True, "", supervisor, amount and Decimal(amount))
        later()
        return Ticket.objects.get(pk=ticket.pk)

    return approve


def refunded_tax(woo):
    return -sum(Decimal(tax["total"]) for made in woo.refunds[501] for each in lines_of(made) for tax in each["taxes"])


def test_a_taxed_orders_new_address_is_a_note_and_a_ticket(woo, taxed, move, repay, supervisor, later):
    outcome = move(taxed, "9 Birch Rd, Salem")
    assert (outcome.decision.outcome, outcome.decision.reason) == ("ticket", "backend")
    woo.lose_next_write_reply = True
    later(failures=True)
    later()
    tickets.decide(outcome.ticket, True, "", supervisor)
    later()
    (note,) = woo.notes[501]
    assert ("9 Birch Rd, Salem" in note["note"], note["customer_note"], len(woo.writes)) == (True, False, 1)
    assert (repay(taxed).amount, woo.orders[501]["total"], refunded_tax(woo)) == (Decimal("113.25"), "113.25", 8.25)


@pytest.mark.parametrize(
    ("address", "written", "phone"),
    [
        ("9 Birch Rd, Salem", "9 Birch Rd, Salem", None),
        ("12 Oak Street, Denver, CO 80202, 303-555-0100", "12 Oak Street, Denver, CO 80202", "303-555-0100"),
        ("上海市徐汇区漕溪北路88号，电话13900001111", "上海市徐汇区漕溪北路88号", "13900001111"),
    ],
)
def test_an_address_is_written_back_where_no_tax_is_charged(woo, place, move, later, address, written, phone):
    order = place()
    woo.lose_next_write_reply = True
    with pytest.raises(ShopUnavailable):
        move(order, address, key="k")
    later()
    assert move(order, address, key="k").done
    assert (orders.fresh(order).address, woo.orders[501]["shipping"].get("phone")) == (f"{written}, US", phone)
    assert (woo.orders[501]["total"], len(woo.writes)) == ("58.00", 1)


@pytest.mark.parametrize(
    ("address", "rates"),
    [
        ("9 Birch Rd, Salem", {"TX": Decimal("0.06")}),
        ("Dana Li, 12 Oak Street, Denver, CO 80202, 303-555-0100", {}),
        ("上海市徐汇区漕溪北路88号，李明，13900001111", {}),
    ],
)
def test_an_address_that_may_bring_tax_or_another_recipient_goes_to_staff(woo, place, move, address, rates):
    order, woo.tax_rates = place(), rates
    first = move(order, address)
    assert (first.done, first.decision.reason, woo.writes) == (False, "backend", [])
    assert move(order, address).ticket.kind == "change_address"


def test_item_refunds_carry_their_lines_and_tax_and_add_up_to_the_order(woo, taxed, repay):
    assert repay(taxed, BULB).amount == Decimal("21.65")
    bulb = {"id": 2, "quantity": 1, "refund_total": 20, "refund_tax": [{"id": 1, "refund_total": 1.65}]}
    assert (woo.writes[0][1]["line_items"], Order.objects.get().status) == ([bulb], "pending")
    woo.orders[501]["line_items"].reverse()
    woo.orders[501]["status"] = "completed"
    list(sync.pull())
    assert repay(taxed).fulfilment == "sent"
    assert [each["id"] for each in woo.writes[1][1]["line_items"]] == [1, 2, 3]
    assert (refunded_tax(woo), Order.objects.get().status, woo.restocked) == (8.25, "refunded", 0)


def test_part_of_an_amount_brings_that_part_of_the_tax(woo, taxed, repay):
    repay(taxed, LAMP, amount="43.30")
    assert (woo.orders[501]["refunds"][0]["total"], refunded_tax(woo)) == ("-43.30", Decimal("3.30"))


def test_an_item_that_the_shop_refunded_itself_is_not_refunded_again(woo, taxed, repay):
    lamp = {"id": 1, "quantity": 1, "refund_total": 10, "refund_tax": []}
    woo.refund(woo.orders[501], {"amount": "10.00", "reason": "", "line_items": [lamp]})
    assert (repay(taxed, LAMP).state, woo.writes) == ("by_hand", [])


@given(st.lists(st.tuples(*[st.decimals(0, 99, places=2)] * 2), min_size=2, max_size=5), st.integers(1, 100))
def test_the_lines_of_a_refund_come_to_its_amount(figures, percent):
    parts = [refunds.Part(n, Decimal(1), {refunds.NET: net, 1: tax}) for n, (net, tax) in enumerate(figures)]
    amount = round(sum(part.gross for part in parts) * percent / 100, 2)
    lines = refunds.line_items(amount, parts[1:], parts[:1], Decimal("0.01"))
    shares = [each["refund_total"] for one in lines for each in [one, *one["refund_tax"]]]
    assert (sum(Decimal(str(share)) for share in shares), min(shares) >= 0) == (amount, True)


def test_staff_are_told_when_cash_on_delivery_leaves_nothing_to_refund(woo, place, repay, staff, settings):
    settings.WOOCOMMERCE_STATUSES = "handed-over=delivered"
    ticket = repay(place(status="handed-over", date_paid_gmt=None))
    assert (woo.writes, [*Ticket.objects.waiting()], Job.objects.filter(parked=True).count()) == ([], [ticket], 0)
    supervisor, url = staff("supervisor"), f"/admin/shop/ticket/{ticket.pk}/change/"
    assert "shows no payment" in supervisor.get(url).text
    supervisor.post(url, {"done_by_hand": ""})
    assert not Ticket.objects.waiting().exists()


def test_unusual_orders_are_read_and_refunded_exactly(woo, place, repay):
    bought = [line(1, "Linen", 1.5, "30.000"), line(2, "Thread", 2, "10.125"), line(3, "Voucher", 1, "-4.000")]
    order = place(line_items=bought, shipping_lines=[{"id": 4, "total": "4.000"}], total="40.125", status="completed")
    assert [(item["name"], item["quantity"]) for item in order.items] == [("Linen", 1), ("Thread", 2)]
    assert (order.total, order.items[0]["options"]) == (Decimal("40.12"), {"quantity": "1.5"})
    assert rules.decide("refund", order, guest=False, lines=[Line(0, 1)]).amount == Decimal("27.01")
    repay(order)
    assert (-sum(map(gross, lines_of(woo.refunds[501][0]))), woo.orders[501]["status"]) == (40.125, "refunded")


@pytest.mark.parametrize(("status", "after"), [("processing", "cancelled"), ("completed", "shipped")])
def test_a_trashed_order_does_not_stay_pending(woo, place, status, after):
    order = place(status=status)
    woo.orders[501] |= {"status": "trash", "date_modified_gmt": "2026-05-01T00:00:00"}
    list(sync.pull())
    assert Order.objects.get().status == orders.fresh(order).status == after


class FirstReleaseShop(Backend):
    refunded = []

    def refund(self, order, reference):
        self.refunded.append(order.number)


def test_a_back_end_that_only_refunds_whole_orders_is_asked_for_nothing_less(settings, make_order, repay, staff):
    settings.SHOP_BACKEND, FirstReleaseShop.refunded = f"{__name__}.FirstReleaseShop", []
    by_item, reduced, whole = (make_order("shipped", total=Decimal(30), items=goods("10", "20")) for _ in range(3))
    parts = [repay(by_item, LAMP), repay(by_item), repay(reduced, amount="25")]
    assert ({ticket.state for ticket in parts}, repay(whole).fulfilment) == ({"by_hand"}, "sent")
    assert FirstReleaseShop.refunded == [whole.number]
    assert "only refund a whole order" in staff("support").get(f"/admin/shop/ticket/{parts[0].pk}/change/").text
