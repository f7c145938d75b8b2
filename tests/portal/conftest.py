import uuid
from datetime import UTC, datetime, timedelta

import jwt
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.live import SHOP_SECRET

expect.set_options(timeout=30_000)


@pytest.fixture
def new_page(browser):
    """A page in a browser of its own. A script error, or a breach of the CSP, fails the test."""
    contexts, errors = [], []

    def make(**options):
        contexts.append(context := browser.new_context(**options))
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda line: _is_our_error(line) and errors.append(line.text))
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert errors == []


def _is_our_error(line):
    """Tests cut the network and end sessions on purpose, and Chromium reports each such request."""
    expected = ("net::ERR_", "status of 401", "status of 409", "status of 400")
    return line.type == "error" and not any(part in line.text for part in expected)


def shop_jwt(customer_id, name=""):
    claims = {"sub": customer_id, "name": name, "aud": "regulars", "exp": datetime.now(UTC) + timedelta(minutes=5)}
    return jwt.encode(claims, SHOP_SECRET, "HS256")


def customer_with_shoes(server):
    customer_id = f"c{uuid.uuid4().hex[:10]}"
    server.call("POST", f"/customers/{customer_id}/token", body={})
    order = {
        "id": f"W{uuid.uuid4().int % 10**7:07}",
        "customer_id": customer_id,
        "status": "shipped",
        "placed_at": (datetime.now(UTC) - timedelta(days=3)).isoformat(),
        "currency": "GBP",
        "total": "64.00",
        "tracking_number": "RM555000111GB",
        "items": [{"name": "Trail shoes", "quantity": 1, "price": "64.00"}],
    }
    server.call("POST", "/orders", body=[order])
    return customer_id


@pytest.fixture
def signed_in(server, new_page):
    """The portal, open for a new customer who has one shipped order."""

    def make(language="en", name="", at=server, **options):
        page = new_page(**options)
        page.customer_id = customer_with_shoes(at)
        page.goto(f"{at.url}/?lang={language}#jwt={shop_jwt(page.customer_id, name)}")
        expect(page.locator("#log .assistant")).to_have_count(1)
        return page

    return make


def type_and_send(page, text):
    page.locator("#text").fill(text)
    page.locator("#text").press("Enter")


def say(page, text):
    """Sends a message and returns its reply's element."""
    type_and_send(page, text)
    return reply_to(page, text)


def reply_to(page, text):
    reply = page.locator("#log .customer", has_text=text).last.locator("xpath=following-sibling::*[1]")
    expect(page.locator("#outbox .message")).to_have_count(0)
    expect(reply).to_be_visible()
    return reply


def sign_in_staff(page, server, role):
    page.goto(f"{server.url}/admin/login/?next=/admin/")
    page.fill("[name=username]", f"demo-{role}")
    page.fill("[name=password]", server.password)
    page.press("[name=password]", "Enter")
    page.wait_for_url(lambda url: "login" not in url)
    return page


def assert_accessible(page):
    """No serious axe finding, and nothing wider than the window."""
    found = Axe().run(page).response["violations"]
    serious = [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]
    assert serious == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def sessions_of(server, customer_id):
    """Oldest first."""
    rows = server.query(
        "SELECT s.id FROM sessions_app_session s JOIN customers_customer c ON c.id = s.customer_id "
        f"WHERE c.external_id = '{customer_id}' ORDER BY s.started_at"
    )
    return [str(uuid.UUID(str(pk))) for (pk,) in rows]


def reply_by_api(server, session_id, text):
    body = {"text": text, "client_id": uuid.uuid4().hex}
    server.call("POST", f"/sessions/{session_id}/replies", server.token("support"), body)
