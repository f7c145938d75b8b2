import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from customers.models import AuditEvent
from customers.vault import references
from shop import orders, rules, tickets
from shop.approvals import CannotDecide
from shop.models import Order, ShopRules, Ticket
from tests.shop.conftest import SAMPLES, record, together


def page_of(row):
    return reverse(f"admin:shop_{row._meta.model_name}_change", args=[row.pk])


@pytest.fixture
def ticket(make_order, confirm):
    return confirm("refund", make_order("shipped"), details={"reason": "<b>too small</b>"}).ticket


def test_only_a_supervisor_approves(staff, ticket):
    support, supervisor = staff("support"), staff("supervisor")
    assert "&lt;b&gt;too small" in support.get(page_of(ticket)).text
    assert support.post(page_of(ticket), {"decision": "approve"}).status_code == 403
    assert supervisor.post(page_of(ticket), {"decision": "approve"}).status_code == 302
    assert Order.objects.get().status == "refunded"
    assert AuditEvent.objects.get(action="ticket.approved").actor == f"staff:{supervisor.user.username}"
    assert "already been decided" in supervisor.post(page_of(ticket), {"decision": "reject", "reason": "no"}).text


def test_rejecting_needs_a_reason_which_is_masked(staff, ticket):
    supervisor = staff("supervisor")
    assert "Give a reason" in supervisor.post(page_of(ticket), {"decision": "reject", "reason": " "}).text
    supervisor.post(page_of(ticket), {"decision": "reject", "reason": "Worn. We rang 13800001111."})
    ticket.refresh_from_db()
    assert ticket.decision_reason.startswith("Worn. We rang [PHONE:")
    assert rules.decide("refund", ticket.order, guest=False).outcome == "ticket"


def test_support_resolves_a_complaint(staff, customer):
    complaint = tickets.open_request(kind="complaint", key="k", customer=customer, details={"reason": "rude courier"})
    staff("support").post(page_of(complaint), {"decision": "approve"})
    assert Ticket.objects.get().status == "resolved"


@pytest.mark.parametrize(("status", "result"), [("pending", "approved"), ("shipped", "open")])
def test_an_address_is_only_approved_before_shipping(staff, customer, make_order, confirm, status, result):
    ShopRules.objects.create(address_change_needs_approval=True)
    address = references.store(customer, "ADDRESS", "9 Birch Road")
    ticket = confirm("change_address", make_order(), details={"address": address}).ticket
    Order.objects.update(status=status)
    staff("supervisor").post(page_of(ticket), {"decision": "approve"})
    assert Ticket.objects.get().status == result
    assert (Order.objects.get().address == "9 Birch Road") == (result == "approved")


@pytest.mark.django_db(transaction=True)
def test_two_clicks_at_once_decide_once(staff, ticket):
    first, second = staff("supervisor").user, staff("supervisor").user
    results = together(
        lambda: tickets.decide(ticket, True, "", first), lambda: tickets.decide(ticket, False, "no", second)
    )
    assert {type(result) for result in results} == {Ticket, CannotDecide}
    assert AuditEvent.objects.filter(action__startswith="ticket.").count() == 1


@pytest.mark.django_db(transaction=True)
def test_confirmations_at_once_open_one_ticket(make_order, confirm):
    order = make_order("shipped")
    results = together(*(lambda key=key: confirm("refund", order, key=key, expected="ticket") for key in "aabc"))
    assert {result.ticket for result in results} == {Ticket.objects.get()}


def test_the_queue_shows_urgent_then_old_then_decided(staff, customer):
    decided, old, new, urgent = (
        tickets.open_request(kind="complaint", key=str(n), customer=customer, details={}, priority=priority)
        for n, priority in enumerate(["high", "normal", "normal", "high"])
    )
    support = staff("support")
    tickets.decide(decided, True, "", support.user)
    shown = support.get(reverse("admin:shop_ticket_changelist")).context["cl"].result_list
    assert list(shown) == [urgent, old, new, decided]


def test_an_address_is_hidden_until_a_supervisor_asks(staff, make_order):
    url = page_of(make_order())
    assert "Alder" not in staff("supervisor").get(url).text
    assert staff("support").post(url, {"reveal": ""}).status_code == 403
    assert "27 Alder Lane" in staff("supervisor").post(url, {"reveal": ""}).text
    assert AuditEvent.objects.filter(action="vault.revealed").count() == 1


def test_compliance_anonymises_an_order_with_no_customer_for_good(staff, make_order):
    url = page_of(make_order(customer_id=""))
    assert staff("supervisor").post(url, {"anonymise": ""}).status_code == 403
    staff("compliance").post(url, {"anonymise": ""})
    orders.upsert([record(email="ada@example.com")])
    assert Order.objects.values_list("address", "email_index").get() == ("", "")


def test_orders_are_found_by_number(staff, make_order):
    wanted, _ = make_order(), make_order()
    shown = staff("support").get(reverse("admin:shop_order_changelist"), {"q": "#1001"}).context["cl"].result_list
    assert list(shown) == [wanted]


def test_a_supervisor_edits_the_rules(staff):
    url = staff("support").get(reverse("admin:shop_shoprules_changelist")).url
    assert staff("support").post(url, {"return_window_days": 90}).status_code == 403
    staff("supervisor").post(url, {"return_window_days": 14, "warranty_days": 365, "price_protection_days": 7})
    assert ShopRules.objects.get().return_window_days == 14
    assert AuditEvent.objects.get(action="rules.changed").details == {"return_window_days": 14}


def test_an_upload_is_previewed_then_stored(staff):
    def send(client, step):
        file = SimpleUploadedFile("orders.csv", (SAMPLES / "shopify.csv").read_bytes())
        return client.post(reverse("admin:shop_order_import"), {"file": file, "step": step})

    assert send(staff("support"), "store").status_code == 403
    assert "Touring bike" in send(staff("supervisor"), "preview").text
    assert not Order.objects.exists()
    assert "New: 4." in send(staff("supervisor"), "store").text
