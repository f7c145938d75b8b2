import hmac
import json
from base64 import b64encode

from django.utils import timezone

from jobs.models import Job
from shop import tickets, webhooks
from shop.models import WebhookDelivery


def test_the_shop_hears_of_each_step_signed(receiver, customer, make_order, confirm, staff, settle):
    ticket = confirm("cancel", make_order(), details={"reason": "changed my mind"}).ticket
    tickets.decide(ticket, True, "", staff("supervisor").user)
    settle()
    events = [json.loads(request.body) for request in receiver.requests]
    assert [event["type"] for event in events] == ["order.cancelled", "ticket.created", "ticket.decided"]
    assert events[2]["data"] == {
        "id": ticket.pk,
        "kind": "refund",
        "status": "approved",
        "priority": "normal",
        "order_id": "1001",
        "customer_id": customer.external_id,
        "items": [{"name": "Boots", "quantity": 1}],
        "amount": "89.00",
    }
    for request in receiver.requests:
        signed = f"{request.headers['webhook-id']}.{request.headers['webhook-timestamp']}.".encode() + request.body
        expected = b64encode(hmac.digest(b"secret-for-tests", signed, "sha256")).decode()
        assert request.headers["webhook-signature"] == f"v1,{expected}"


def test_a_delivery_is_repeated_with_the_same_id_until_it_is_accepted(db, receiver, settle):
    receiver.statuses = [500, 302]
    webhooks.emit("customer.erased", {"customer_id": "c1"})
    for _ in range(4):
        Job.objects.update(due_at=timezone.now())
        settle(failures=True)
    assert len(receiver.requests) == 3
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 1
    assert not WebhookDelivery.objects.exists()


def test_nothing_is_sent_unsigned(db, receiver, settings, settle):
    settings.WEBHOOK_SECRET = ""
    webhooks.emit("customer.erased", {"customer_id": "c1"})
    settle(failures=True)
    assert receiver.requests == []
    assert "WEBHOOK_SECRET" in Job.objects.get(parked=True).error


def test_nothing_is_queued_without_an_address(db):
    webhooks.emit("customer.erased", {"customer_id": "c1"})
    assert not WebhookDelivery.objects.exists()
