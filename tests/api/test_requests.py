"""What a customer learns of a decision, and withdrawing a request before one."""

import pytest
from django.utils import timezone

from sessions_app import lifecycle, unread
from shop.models import Order, Ticket


@pytest.fixture
def ticket(customer):
    items = [{"name": "Jacket", "quantity": 1, "price": "74.00"}, {"name": "Umbrella", "quantity": 1, "price": "6.00"}]
    facts = {"status": "delivered", "placed_at": timezone.now(), "currency": "GBP", "total": 80, "items": items}
    order = Order.objects.create(number="A1", customer=customer, **facts)
    asked = [{"index": 0, "name": "Jacket", "quantity": 1}]
    return Ticket.objects.create(customer=customer, order=order, kind="refund", items=asked, amount=74)


@pytest.mark.parametrize(
    ("decision", "ending"),
    [
        ({"approve": True}, "approved.\nAmount approved: 74.00 GBP."),
        (
            {"approve": True, "amount": "59.20", "reason": "No tags"},
            "approved.\nAmount approved: 59.20 GBP, of 74.00 GBP asked for.\nNo tags",
        ),
        ({"approve": False, "reason": "It was worn"}, "declined.\nIt was worn"),
    ],
)
def test_a_decision_made_after_the_customer_left_waits_for_them(session, customer, ticket, api, decision, ending):
    lifecycle.close_session(session)
    assert api("service").post(f"/api/v1/tickets/{ticket.pk}/decision", decision).status_code == 200
    (notice,) = unread.take(customer, lifecycle.open_session(customer))
    assert notice.text == f"Request {ticket.pk} (Refund, order A1: Jacket) has been {ending}"
    assert notice.extras["ticket"] == ticket.pk


def test_only_its_owner_withdraws_a_request_and_may_repeat_that(ticket, customer, api, make_customer):
    url = f"/api/v1/tickets/{ticket.pk}/withdrawal"
    assert [api(who).post(url).status_code for who in (make_customer(), customer, customer)] == [404, 204, 204]
    assert Ticket.objects.get().status == "withdrawn"


def test_a_request_that_was_decided_meanwhile_stays_decided(ticket, customer, api):
    api("service").post(f"/api/v1/tickets/{ticket.pk}/decision", {"approve": True})
    assert api(customer).post(f"/api/v1/tickets/{ticket.pk}/withdrawal").status_code == 409
    assert Ticket.objects.get().status == "approved"
