"""Two browsers: a customer returns one item of an order with a photo, and a supervisor approves part of its price."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.pictures import picture
from tests.portal.conftest import say, sessions_of, shop_jwt, sign_in_staff

pytestmark = pytest.mark.either_stack


def test_one_item_is_returned_with_a_photo_and_part_of_its_price_is_approved(server, new_page):
    customer_id, now = f"c{uuid.uuid4().hex[:10]}", datetime.now(UTC)
    order = {
        "id": f"R{uuid.uuid4().int % 10**7:07}",
        "customer_id": customer_id,
        "status": "delivered",
        "placed_at": (now - timedelta(days=5)).isoformat(),
        "delivered_at": (now - timedelta(days=1)).isoformat(),
        "currency": "GBP",
        "total": "58.00",
        "items": [
            {"name": "Glass teapot", "quantity": 1, "price": "40.00"},
            {"name": "Cork coasters", "quantity": 2, "price": "9.00"},
        ],
    }
    server.call("POST", "/orders", body=[order])
    page = new_page()
    page.goto(f"{server.url}/#jwt={shop_jwt(customer_id)}")
    expect(page.locator("#log .assistant")).to_have_count(1)

    expect(say(page, "The teapot arrived with a chipped lid. I want a refund for just that")).to_contain_text("40.00")
    page.set_input_files("#photo-file", {"name": "lid.jpg", "mimeType": "image/jpeg", "buffer": picture()})
    page.get_by_label("Send", exact=True).click()
    expect(page.locator("#log .assistant")).to_have_count(3)
    say(page, "yes")
    (ticket,) = server.call("GET", f"/tickets?customer_id={customer_id}")["results"]
    assert ([item["name"] for item in ticket["items"]], ticket["amount"]) == (["Glass teapot"], "40.00")

    staff = sign_in_staff(new_page(), server, "supervisor")
    (session_id,) = sessions_of(server, customer_id)
    for path in (f"sessions_app/session/{session_id}", f"shop/ticket/{ticket['id']}"):
        staff.goto(f"{server.url}/admin/{path}/change/")
        staff.locator(".photos img").first.scroll_into_view_if_needed()
        expect(staff.locator(".photos img").first).to_have_js_property("naturalWidth", 60)
    expect(staff.locator("#content")).to_contain_text("chipped")
    staff.fill("[name=amount]", "15.00")
    staff.fill("#reason", "Please keep the teapot.")
    staff.click("[name=decision][value=approve]")

    expect(page.locator("#log .event").last).to_contain_text("Amount approved: 15.00 GBP, of 40.00 GBP asked for.")
    page.click("nav >> text=Requests")
    for text in ("Approved", "Glass teapot", "£15.00", "Please keep the teapot."):
        expect(page.locator("#tickets li")).to_contain_text([text])
    assert server.call("GET", f"/orders/{order['id']}")["status"] == "delivered"
