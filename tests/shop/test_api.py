from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from customers.models import Customer
from customers.vault import ledger
from shop.models import Order

ORDER = {
    "id": "#A/7",
    "customer_id": "ada",
    "status": "shipped",
    "placed_at": "2026-03-25T08:00:00Z",
    "currency": "USD",
    "total": "89.00",
    "address": "27 Alder Lane, Portland",
    "items": [{"name": "Boots", "quantity": 1, "price": "89.00", "options": {"size": "42"}}],
}


def test_an_order_is_inserted_updated_and_read(api):
    service = api("service")
    assert service.post("/api/v1/orders", [ORDER]).json()["created"] == 1
    assert service.post("/api/v1/orders", [ORDER]).json()["unchanged"] == 1
    assert service.post("/api/v1/orders", [ORDER | {"carrier": "UPS", "address": None}]).json()["updated"] == 1
    rest = {"id": "A/7", "carrier": "UPS", "tracking_number": "", "delivered_at": None}
    assert service.get("/api/v1/orders/A/7").json() == ORDER | rest
    assert "Alder" not in api("support").get("/api/v1/orders/A/7").json()["address"]
    assert service.get("/api/v1/orders/8").status_code == 404


def test_contact_details_are_not_stored_in_the_clear(api):
    api("service").post("/api/v1/orders", [ORDER | {"email": "ada@example.com", "phone": "13800001111"}])
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM shop_order")
        stored = str(cursor.fetchall())
    assert "Boots" in stored
    assert not any(value in stored for value in ("Alder", "ada@", "800001111"))


@pytest.mark.parametrize(
    "wrong",
    [
        {"id": "#"},
        {"id": 7},
        {"status": "lost"},
        {"total": "-1"},
        {"total": "NaN"},
        {"currency": "$"},
        {"placed_at": "0001-01-01T00:00:00Z"},
        {"items": [{"name": "x"}]},
    ],
)
def test_one_bad_order_stores_none(api, wrong):
    response = api("service").post("/api/v1/orders", [ORDER, ORDER | {"id": "8"} | wrong])
    assert response.status_code == 400
    assert next(iter(wrong)) in response.content.decode()
    assert not Order.objects.exists()


def test_guests_are_not_merged_into_a_customer(api):
    guests = [ORDER | {"id": str(n), "customer_id": buyer} for n, buyer in enumerate(["0", None, "Guest", "t**7"])]
    assert api("service").post("/api/v1/orders", guests).json()["unclaimed"] == 4
    assert not Customer.objects.exists()


def test_an_erased_person_who_returns_gets_only_their_new_orders(api, make_customer, settings, tmp_path):
    settings.ERASURE_LEDGER = str(tmp_path / "ledger")
    ledger.record("ada")
    returned = make_customer("ada")
    new = ORDER | {"id": "8", "placed_at": (timezone.now() + timedelta(minutes=1)).isoformat()}
    api("service").post("/api/v1/orders", [ORDER, new])
    assert list(Order.objects.values_list("number", "customer")) == [("8", returned.pk), ("A/7", None)]


def test_who_may_list_tickets(api, customer, make_customer, make_order, confirm):
    ticket = confirm("exchange", make_order()).ticket
    url = f"/api/v1/tickets?customer_id={customer.external_id}"
    for listed in (
        api("support").get(url),
        api("service").get("/api/v1/tickets"),
        api(customer).get("/api/v1/tickets"),
    ):
        (shown,) = listed.json()["results"]
        assert shown.items() >= {"id": ticket.pk, "kind": "exchange", "order_id": "1001", "status": "open"}.items()
    other = api(make_customer())
    assert other.get(url).status_code == 404
    assert other.get("/api/v1/tickets").json()["results"] == []
    assert other.get("/api/v1/orders/1001").status_code == api("memory").get(url).status_code == 403
