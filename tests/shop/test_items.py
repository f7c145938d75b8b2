"""Requests about some of an order's items, and what they come to."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from customers import identity
from privacy import erasure
from shop import items, orders, rules, tickets
from shop.approvals import CannotDecide, WrongAmount
from shop.catalogue import products
from shop.items import Line
from shop.models import Order, Ticket
from shop.records import Item, ProductRecord, VariantRecord
from tests.shop.conftest import goods, record, together

A, B, C = (Line(index, 1) for index in range(3))


@pytest.fixture
def basket(make_order):
    def make(total, *prices, status="shipped"):
        return make_order(status, total=Decimal(total), items=goods(*prices), placed_at=timezone.now())

    return make


def state(*some):
    found = [Ticket.objects.get(pk=ticket.pk) for ticket in some]
    return [(ticket.status, ticket.amount and str(ticket.amount)) for ticket in found]


def sell(**prices):
    products.upsert(ProductRecord(name, name, "USD", (VariantRecord(Decimal(p)),)) for name, p in prices.items())


@pytest.mark.parametrize(
    ("total", "prices", "lines", "amount"),
    [
        ("100", ("60", "40"), [B], "40.00"),
        ("90", ("60", "40"), [B], "36.00"),
        ("108", ("60", "40"), [B], "40.00"),
        ("108", ("60", "40"), [A, B], "108.00"),
        ("30", ((3, "10"),), [Line(0, 2)], "20.00"),
        ("50", (None, None), [A], None),
        ("50", (None, None), [A, B], "50.00"),
    ],
)
def test_an_amount_follows_the_price_paid(basket, total, prices, lines, amount):
    order = basket(total, *prices)
    assert rules.decide("refund", order, guest=False, lines=lines).amount == (amount and Decimal(amount))


def test_the_last_item_brings_the_shipping_but_not_an_earlier_deduction(basket, confirm, supervisor):
    order = basket("108", "60", "40")
    first = tickets.decide(confirm("refund", order, asking=[B]).ticket, True, "Worn", supervisor, Decimal(30))
    assert (first.amount, first.asked_amount, Order.objects.get().status) == (30, 40, "shipped")
    assert rules.decide("refund", order, guest=False, lines=[B]).reason == "refund_approved"
    rest = confirm("refund", order)
    assert (rest.ticket.items, rest.ticket.amount) == ([{"index": 0, "name": "A", "quantity": 1}], 68)
    tickets.decide(rest.ticket, True, "", supervisor)
    assert Order.objects.get().status == "refunded"


def test_shipping_is_not_repaid_once_the_customer_keeps_something(basket, confirm):
    order = basket("108", "60", "40")
    first, last = (confirm("refund", order, asking=[line]).ticket for line in (A, B))
    assert last.amount == 48
    assert tickets.withdraw(first)
    assert state(first, last) == [("withdrawn", "60.00"), ("open", "40.00")]


def test_cancelling_some_items_is_a_ticket_and_cancelling_the_rest_ends_the_order(basket, confirm):
    order = basket("100", "60", "40", status="pending")
    some = confirm("cancel", order, asking=[B])
    assert (some.decision.reason, some.order.status, some.ticket.amount) == ("some_items", "pending", 40)
    rest = confirm("cancel", order)
    assert (rest.order.status, rest.ticket.amount) == ("cancelled", 60)
    assert not tickets.withdraw(some.ticket)


def test_an_open_ticket_blocks_only_its_own_units(basket, confirm):
    order = basket("25", (2, "10"), "5")
    first, second, third = (confirm("refund", order, asking=[A]) for _ in range(3))
    assert (first.done, second.done, third.done, third.decision.reason) == (True, True, False, "open_ticket")
    assert rules.decide("refund", order, guest=False).lines == (B,)


def test_what_was_shown_is_what_is_done_or_nothing_is(basket, confirm):
    order = basket("100", "60", "40")
    assert not confirm("refund", order, expected="ticket", lines=[B], amount=Decimal(41)).done
    confirm("refund", order, asking=[B])
    assert not confirm("refund", order, expected="ticket", lines=[A, B]).done
    assert Ticket.objects.count() == 1


def test_another_remedy_takes_over_only_its_own_items(basket, confirm):
    order = basket("105", "60", "40")
    refund = confirm("refund", order, summary="send it all back").ticket
    assert rules.decide("exchange", order, guest=False, lines=[A]).replaces == (refund,)
    outcome = confirm("exchange", order, asking=[A], key="k")
    assert outcome.withdrawn == confirm("exchange", order, key="k").withdrawn == (refund,)
    rest = Ticket.objects.get(kind="refund", status="open")
    assert (rest.items[0]["name"], rest.amount, rest.summary) == ("B", 40, "send it all back")


def test_one_of_two_can_be_exchanged_while_the_other_is_refunded(basket, confirm):
    order = basket("20", (2, "10"))
    confirm("refund", order, asking=[A])
    assert confirm("exchange", order, asking=[A]).withdrawn == ()


def test_an_earlier_decision_on_the_item_is_known(basket, confirm, supervisor):
    order = basket("100", "60", "40")
    rejected = tickets.decide(confirm("refund", order, asking=[A]).ticket, False, "Worn", supervisor)
    assert [rules.decide("exchange", order, guest=False, lines=[x]).earlier for x in (A, B)] == [(rejected,), ()]


def test_price_protection_pays_the_difference_once_and_a_refund_pays_the_rest(basket, confirm, supervisor):
    order = basket("95", (2, "30"), "20", "15")
    sell(A="25", B="22")

    def asking(*lines):
        return rules.decide("price_adjustment", order, guest=False, lines=lines)

    assert (asking(B).outcome, asking(B).reason, asking(B).prices) == ("refused", "price_not_lower", (20, 22))
    assert (asking(C).outcome, asking(C).reason, asking(C).amount) == ("ticket", "price_unknown", None)
    assert (asking().lines, asking().amount, asking().prices) == ((Line(0, 2),), 10, (30, 25))
    tickets.decide(confirm("price_adjustment", order).ticket, True, "", supervisor)
    assert asking(A).reason == "price_not_lower"
    assert [confirm("refund", order, asking=lines).ticket.amount for lines in ([A], [])] == [25, 60]


def test_staff_name_the_sum_where_no_price_is_known(basket, confirm, supervisor):
    ticket = confirm("refund", basket("50", None, None), asking=[A]).ticket
    for amount in (None, Decimal(0), Decimal("50.01")):
        with pytest.raises(WrongAmount):
            tickets.decide(ticket, True, "", supervisor, amount)
    assert tickets.decide(ticket, True, "", supervisor, Decimal(20)).amount == 20


def test_what_the_shop_has_repaid_itself_is_not_repaid_again(make_order, confirm):
    assert confirm("refund", make_order("shipped", repaid=Decimal(9))).ticket.amount == 80


LINES = st.lists(st.builds(Line, st.integers(0, 2), st.integers(1, 3)), max_size=2)
STEPS = st.tuples(
    st.sampled_from(["refund", "refund", "price_adjustment", "exchange"]),
    LINES,
    st.sampled_from(["approve", "approve", "half", "reject", "withdraw", "wait", "wait"]),
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(1, 3), st.decimals("0.01", "99", places=2)), min_size=3, max_size=3),
    st.decimals("0.01", "400", places=2),
    st.lists(STEPS, max_size=5),
)
def test_refunds_never_come_to_more_than_was_paid(basket, confirm, supervisor, prices, total, steps):
    with transaction.atomic():
        order = basket(total, *prices)
        sell(A="0.50", B="20")
        for change, lines, fate in steps:
            outcome = confirm(change, order, asking=lines)
            if outcome.done and fate == "withdraw":
                tickets.withdraw(outcome.ticket)
            elif outcome.done and fate != "wait":
                half = items.cents((outcome.ticket.amount or total) / 2) if fate == "half" else None
                with suppress(CannotDecide):
                    tickets.decide(outcome.ticket, fate != "reject", "", supervisor, half)
        confirm("refund", order)
        for ticket in order.tickets.filter(status="open", kind="refund"):
            tickets.decide(ticket, True, "", supervisor)
        approved = order.tickets.filter(status="approved")
        assert sum(ticket.amount or 0 for ticket in approved) <= total
        assert items.on_tickets(order, approved.filter(kind="refund")) == items.count(items.everything(order))
        assert Order.objects.get().status == "refunded"
        transaction.set_rollback(True)


@pytest.mark.django_db(transaction=True)
def test_two_approvals_at_once_cannot_spend_the_same_money(basket, supervisor, customer):
    order = basket("50", None, None)
    both = [
        Ticket.objects.create(customer=who, order=order, kind="refund", items=items.for_ticket(order, [line]))
        for who, line in ((customer, A), (identity.new_guest(), B))
    ]
    results = together(*(lambda each=each: tickets.decide(each, True, "", supervisor, Decimal(30)) for each in both))
    assert {type(result) for result in results} == {Ticket, WrongAmount}


@pytest.mark.parametrize(
    ("arriving", "stored"),
    [
        ("CBA", "A1 B1 C1"),
        ("DCAB", "A1 B1 C1 D1"),
        ("CB", "A0 B1 C1"),
        ("CbA", "A1 b1 C1"),
    ],
)
def test_a_ticket_keeps_its_item_when_an_import_moves_the_lines(basket, confirm, arriving, stored):
    known = {item.name: item for item in goods("10", "20", "30", "40")}
    known["b"] = replace(known["B"], name="b")
    confirm("refund", basket("60", "10", "20", "30"), asking=[B])
    orders.upsert([record(status="shipped", total=Decimal(100), items=tuple(known[name] for name in arriving))])
    order = Order.objects.get()
    assert " ".join(f"{item['name']}{item['quantity']}" for item in order.items) == stored
    assert [rules.decide("refund", order, guest=False, lines=[x]).outcome for x in (B, C)] == ["already", "ticket"]


@given(st.permutations([Item("Sock", 1, Decimal(5), {"size": size}, sku) for size in "SM" for sku in ("", "x", "y")]))
def test_lines_of_one_name_keep_their_places(shuffled):
    stored = sorted((item.as_json() for item in shuffled), key=str)
    assert items.in_place(stored, [item.as_json() for item in shuffled], keep_gaps=False) == stored


def test_the_third_fault_in_one_product_is_urgent(basket, confirm):
    def report(line):
        return confirm("exchange", basket("30", "10", "20"), asking=[line], details={"fault": "crackles"}).ticket

    assert [report(line).priority for line in (A, B, A, A, B)] == ["normal", "normal", "normal", "high", "normal"]


def test_a_return_parcel_goes_on_a_ticket_that_still_stands(basket, confirm):
    ticket = confirm("refund", basket("10", "10")).ticket
    assert all(tickets.add_return_parcel(ticket, number) for number in ("SF1", "SF1", "SF2"))
    assert Ticket.objects.get().details == {"return_parcel": "SF1, SF2"}
    tickets.withdraw(ticket)
    assert not tickets.add_return_parcel(ticket, "SF3")


def test_a_promise_is_one_ticket_and_chasing_brings_it_back(customer, supervisor):
    fields = {"message_id": 7, "summary": "We will call", "owner_id": supervisor.pk, "due_at": None, "session_id": None}
    promise = tickets.open_promise(customer=customer, **fields)
    assert not tickets.withdraw(promise)
    assert tickets.decide(promise, True, "", supervisor).status == "resolved"
    assert tickets.open_promise(customer=customer, **fields).status == "resolved"
    tickets.open_promise(customer=customer, chased=True, **fields)
    assert Ticket.objects.values_list("status", "priority").get() == ("open", "high")


def test_erasure_takes_the_words_and_leaves_the_books(basket, confirm, customer, settle):
    confirm("refund", basket("30", "10", "20"), asking=[A], summary="my rash", details={"fault": "itchy"})
    erasure.begin(customer, actor=None)
    settle()
    kept = Ticket.objects.values_list("summary", "details", "customer_erased", "amount").get()
    assert kept == ("", {}, True, 10)
