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
    rest |= {"estimated_delivery": None, "events": [], "repaid": "0.00"}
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


def test_an_erased_person_who_returns_gets_only_their_new_orders(api):
    ledger.record("ada")
    new = ORDER | {"id": "8", "placed_at": (timezone.now() + timedelta(minutes=1)).isoformat()}
    api("service").post("/api/v1/orders", [ORDER, new])
    assert list(Order.objects.values_list("number", "customer__external_id")) == [("8", "ada"), ("A/7", None)]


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


def test_scans_an_estimate_a_sku_and_a_name_come_with_an_order(api):
    scans = [{"at": f"2026-03-2{day}T08:00:00Z", "text": text} for day, text in ((7, "Ring 13800001111"), (6, "Left"))]
    more = {"events": scans, "estimated_delivery": "2026-03-28", "items": [ORDER["items"][0] | {"sku": "b-42"}]}
    api("service").post("/api/v1/orders", [ORDER | more | {"customer_name": "Ada Byron"}])
    assert api("service").post("/api/v1/orders", [ORDER | more | {"customer_name": "A gift"}]).json()["unchanged"] == 1
    shown = api("service").get("/api/v1/orders/A/7").json()
    assert {name: shown[name] for name in more} == more | {"events": scans[::-1]}
    assert api("support").get("/api/v1/orders/A/7").json()["events"][1]["text"] == "Ring 138****1111"
    assert Customer.objects.get().name == "Ada Byron"
    with connection.cursor() as cursor:
        cursor.execute("SELECT events FROM shop_order")
        assert "13800001111" not in cursor.fetchone()[0]


@pytest.mark.parametrize(
    ("route", "body", "limit"),
    [
        ("orders", [{}] * 5001, "5000"),
        ("orders", [ORDER | {"items": [{}] * 1001}], "1000"),
        ("orders", [ORDER | {"events": [{}] * 201}], "200"),
        ("products", [{}] * 5001, "5000"),
        ("products", [{"variants": [{}] * 2049}], "2048"),
        ("products", [{"attributes": dict.fromkeys(map(str, range(101)))}], "100"),
        ("orders", [{}] * 5000, "required"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_list_past_its_limit_gets_a_short_answer(api, route, body, limit):
    response = api("service").post(f"/api/v1/{route}", body)
    assert (response.status_code, limit in response.text, len(response.text) < 3000) == (400, True, True)


def test_the_shop_decides_a_ticket_once_and_for_no_more_than_was_asked(api, make_order, confirm):
    service, ticket = api("service"), confirm("refund", make_order("shipped"), summary="too tight").ticket
    url = f"/api/v1/tickets/{ticket.pk}/decision"
    assert "89.00" in service.post(url, {"approve": True, "amount": "89.01"}).json()["amount"][0]
    assert service.post(url, {}).status_code == 400
    shown = service.post(url, {"approve": True, "amount": "59.2", "reason": "No box"}).json()
    assert shown.items() >= {"status": "approved", "amount": "59.20", "summary": "too tight"}.items()
    assert shown["items"] == [{"name": "Boots", "quantity": 1}]
    assert service.post(url, {"approve": False}).status_code == 409
    assert service.post(f"/api/v1/tickets/{10**30}/decision", {"approve": False}).status_code == 404
