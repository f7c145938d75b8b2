import pytest

from chat.guest_merge import merge_guest
from customers import identity
from customers.models import AuditEvent
from customers.vault import references
from privacy import erasure
from shop import demo, guest_orders, orders, rules, tickets
from shop.catalogue import search
from shop.models import GuestAccess, Order, ShopRules, Ticket
from tests.shop.conftest import record

NEW_ADDRESS = "9 Birch Road, Salem"


@pytest.mark.parametrize(
    ("change", "status", "days", "outcome", "reason"),
    [
        ("cancel", "pending", None, "at_once", "not_shipped"),
        ("refund", "pending", None, "at_once", "not_shipped"),
        ("change_address", "pending", None, "at_once", "not_shipped"),
        ("exchange", "pending", None, "ticket", "not_shipped"),
        ("change_address", "shipped", None, "refused", "shipped"),
        ("change_address", "delivered", 1, "refused", "shipped"),
        ("cancel", "shipped", None, "ticket", "shipped"),
        ("exchange", "shipped", None, "ticket", "shipped"),
        ("refund", "delivered", 6.99, "ticket", "within_window"),
        ("refund", "delivered", 7.01, "refused", "window_passed"),
        ("exchange", "delivered", 30, "refused", "window_passed"),
        ("refund", "delivered", None, "ticket", "no_delivery_date"),
        ("invoice", "delivered", 30, "ticket", "invoice"),
        ("reshipment", "pending", None, "refused", "not_delivered"),
        ("reshipment", "shipped", None, "ticket", "missing"),
        ("reshipment", "delivered", 1, "ticket", "missing"),
        ("repair", "pending", None, "refused", "not_delivered"),
        ("repair", "delivered", 364, "ticket", "in_warranty"),
        ("repair", "delivered", 366, "refused", "warranty_passed"),
        ("delivery", "pending", None, "ticket", "under_way"),
        ("delivery", "shipped", None, "ticket", "under_way"),
        ("delivery", "delivered", 1, "refused", "delivered"),
        ("price_adjustment", "delivered", 1, "refused", "price_window_passed"),
        ("refund", "cancelled", None, "already", "cancelled"),
        ("invoice", "refunded", None, "already", "refunded"),
    ],
)
def test_default_rules(make_order, change, status, days, outcome, reason):
    decision = rules.decide(change, make_order(status, days), guest=False)
    assert (decision.outcome, decision.reason) == (outcome, reason)


@pytest.mark.parametrize(
    ("rule", "change", "status", "reason"),
    [
        ({"return_window_days": 30}, "refund", "delivered", "within_window"),
        ({"price_protection_days": 90}, "price_adjustment", "delivered", "price_unknown"),
        ({"late_returns_go_to_staff": True}, "refund", "delivered", "window_passed"),
        ({"cancelling_needs_approval": True}, "cancel", "pending", "needs_approval"),
        ({"address_change_needs_approval": True}, "change_address", "pending", "needs_approval"),
    ],
)
def test_edited_rules_apply(make_order, rule, change, status, reason):
    ShopRules.objects.create(**rule)
    decision = rules.decide(change, make_order(status, 20), guest=False)
    assert (decision.outcome, decision.reason) == ("ticket", reason)


def test_cancelling_sends_the_repayment_to_staff_once(make_order, confirm):
    order = make_order()
    first, again = (confirm("cancel", order, key="k", expected="at_once") for _ in range(2))
    assert first == again
    assert (first.done, first.order.status) == (True, "cancelled")
    assert list(Ticket.objects.values_list("kind", "status")) == [("refund", "open")]
    assert AuditEvent.objects.filter(action="order.cancelled").count() == 1


def test_an_order_that_shipped_since_the_proposal_is_not_changed(make_order, confirm):
    order = make_order()
    Order.objects.update(status="shipped")
    outcome = confirm("cancel", order, expected="at_once")
    assert (outcome.done, outcome.decision.outcome, outcome.order.status) == (False, "ticket", "shipped")
    assert not Ticket.objects.exists()


def test_a_second_request_finds_the_first_ticket(make_order, confirm):
    order = make_order("shipped")
    first = confirm("refund", order)
    second = confirm("cancel", order, expected="ticket")
    assert (second.done, second.decision.reason, second.ticket) == (False, "open_ticket", first.ticket)


def test_a_refusal_cannot_be_carried_out(make_order, confirm):
    assert not confirm("refund", make_order("delivered", 30), expected="refused").done
    assert not Ticket.objects.exists()


def test_someone_elses_order_does_not_exist(make_order, make_customer, confirm):
    with pytest.raises(Order.DoesNotExist):
        confirm("cancel", make_order(), customer=make_customer())
    assert Order.objects.get().status == "pending"


def test_an_old_export_does_not_undo_a_change_but_news_does(customer, make_order, confirm):
    order = make_order()
    confirm("change_address", order, details={"address": references.store(customer, "ADDRESS", NEW_ADDRESS)})
    confirm("cancel", order)
    orders.upsert([record()])
    assert Order.objects.values_list("status", "address").get() == ("cancelled", NEW_ADDRESS)
    orders.upsert([record(status="shipped", address="1 Other Street")])
    assert Order.objects.values_list("status", "address").get() == ("shipped", "1 Other Street")


def test_a_complaint_is_opened_once_for_a_key(customer):
    opened = [
        tickets.open_request(kind="complaint", key=key, customer=customer, details={"reason": "late"}) for key in "aab"
    ]
    assert opened[0] == opened[1] != opened[2]


@pytest.mark.parametrize(
    "contact", [" ADA@example.com", "+86 138-0000-1111", "１３８００００１１１１", "一三八零零零零一一一一"]
)
def test_a_guest_reads_only_the_order_they_unlock(make_order, contact):
    order, _ = (make_order(email="ada@example.com", phone="13800001111") for _ in range(2))
    guest = identity.new_guest()
    assert guest_orders.unlock(guest, "#1001", references.store(guest, "PHONE", contact)) == order
    assert list(orders.readable_by(guest)) == [order]


@pytest.mark.parametrize("contact", ["", "eve@example.com", "1111", "138****1111"])
def test_a_wrong_contact_unlocks_nothing(make_order, contact):
    make_order(phone="138****1111")
    assert guest_orders.unlock(identity.new_guest(), "1001", contact) is None


@pytest.mark.parametrize(("new_guest_each_time", "allowed"), [(False, 5), (True, 10)])
def test_guessing_is_limited(make_order, new_guest_each_time, allowed):
    make_order(email="ada@example.com")
    guest = identity.new_guest()
    for _ in range(allowed):
        guest = identity.new_guest() if new_guest_each_time else guest
        guest_orders.unlock(guest, "1001", "eve@example.com")
    with pytest.raises(guest_orders.TooManyAttempts):
        guest_orders.unlock(guest, "1001", "ada@example.com")


def test_a_guests_change_goes_to_staff_and_follows_them_when_they_sign_in(make_order, confirm, customer):
    order = make_order(email="ada@example.com", customer_id="")
    guest = identity.new_guest()
    guest_orders.unlock(guest, order.number, "ada@example.com")
    outcome = confirm("cancel", order, customer=guest)
    assert (outcome.decision.reason, outcome.order.status) == ("guest", "pending")
    merge_guest(guest, customer)
    assert list(Ticket.objects.filter(customer=customer)) == [outcome.ticket]


def test_a_guest_loses_an_order_whose_buyer_is_erased(make_order, customer, settle):
    order, guest = make_order(email="ada@example.com"), identity.new_guest()
    assert guest_orders.unlock(guest, order.number, "ada@example.com")
    erasure.begin(customer, actor=None)
    settle()
    assert not GuestAccess.objects.exists()
    guest = identity.new_guest()
    GuestAccess.objects.create(customer=guest, order=order)  # an unlocking that was under way
    assert list(orders.readable_by(guest)) == []


def test_the_demo_shows_each_rule_in_both_languages(db):
    demo.load()
    demo.load()
    assert Order.objects.count() == 12
    assert {person.language for person in demo.CUSTOMERS[:2]} == {"zh", "en"}
    for person in demo.CUSTOMERS[:2]:
        theirs = list(orders.readable_by(identity.enrol(person.external_id)))
        reasons = [rules.decide("refund", order, guest=False).reason for order in theirs]
        assert reasons == ["not_shipped", "shipped", "within_window", "window_passed"]
        assert rules.decide("price_adjustment", theirs[2], guest=False).reason == "price_dropped"
        assert theirs[1].events and theirs[1].estimated_delivery
        assert all(search.variant_of(item) for order in theirs for item in order.items)
