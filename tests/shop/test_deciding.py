import pytest

from customers.vault import references
from shop import orders, tickets
from shop.approvals import CannotDecide
from shop.models import Order, Ticket, WebhookDelivery
from tests.shop.conftest import record


@pytest.mark.parametrize(
    ("change", "status"), [("refund", "refunded"), ("exchange", "refunded"), ("exchange", "cancelled")]
)
def test_what_the_shop_has_settled_meanwhile_can_only_be_rejected(
    make_order, confirm, supervisor, receiver, change, status
):
    ticket = confirm(change, make_order("shipped")).ticket
    orders.upsert([record(status=status)])
    with pytest.raises(CannotDecide, match=status):
        tickets.decide(ticket, True, "", supervisor)
    assert Ticket.objects.get().status == "open"
    assert not any("ticket.decided" in delivery.body for delivery in WebhookDelivery.objects.all())
    assert tickets.decide(ticket, False, "Already settled", supervisor).status == "rejected"


def test_a_refund_on_its_way_to_the_shop_rules_out_an_exchange(make_order, confirm, supervisor, settings):
    order = make_order("shipped")
    refund = confirm("refund", order).ticket
    exchange = Ticket.objects.create(order=order, kind="exchange")  # Release 0.1.0 let both be open.
    settings.SHOP_BACKEND = "tests.shop.test_woocommerce.ReadOnlyShop"
    tickets.decide(refund, True, "", supervisor)
    assert Order.objects.get().status == "delivered"
    with pytest.raises(CannotDecide, match="refunded"):
        tickets.decide(exchange, True, "", supervisor)


def test_only_the_customer_reads_a_ticket_unmasked(customer, make_order, confirm, supervisor, api):
    phone, reason = "13800001111", "Send it to 12 High Street, Leeds LS1 4AB. The access code is 483920"
    details = {"reason": references.store(customer, "PHONE", phone)}
    tickets.decide(confirm("refund", make_order("shipped"), details=details).ticket, True, reason, supervisor)
    [own] = api(customer).get("/api/v1/tickets").json()["results"]
    assert (own["details"], own["decision_reason"]) == ({"reason": phone}, reason)
    for role in ("service", "support"):
        shown = api(role).get("/api/v1/tickets", {"customer_id": customer.external_id}).content.decode()
        assert "[PHONE:" in shown
        assert not any(value in shown for value in (phone, "High Street", "483920"))
