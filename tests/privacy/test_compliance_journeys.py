"""A compliance officer's work in a real browser, against the shared server."""

import uuid
import zipfile
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.portal.conftest import new_page, sign_in_staff  # noqa: F401 (a fixture)


@pytest.fixture
def officer(server, new_page):  # noqa: F811
    return sign_in_staff(new_page(), server, "compliance")


@pytest.fixture
def buyer(server):
    """A customer with an order and a remembered colour, who once proved that order as a guest."""
    buyer, number = server.visitor(), f"W{uuid.uuid4().int % 10**7:07}"
    order = {"id": number, "customer_id": buyer.id, "email": f"{buyer.id}@example.com", "status": "pending"}
    order |= {"placed_at": datetime.now(UTC).isoformat(), "currency": "GBP", "total": "9"}
    server.call("POST", "/orders", body=[order | {"items": [{"name": "Mug", "quantity": 1, "price": "9"}]}])
    buyer.say("My favourite colour is mauve")
    assert "mauve" in buyer.memories().values()

    buyer.guest = server.http.post("/portal/guest", json={}).json()["token"]
    chat = server.call("POST", "/sessions", buyer.guest, {})["id"]
    buyer.said_as_guest = f"Where is my order {number}? My e-mail is {buyer.id}@example.com"
    server.call("POST", f"/sessions/{chat}/messages", buyer.guest, {"text": buyer.said_as_guest, "client_id": "1"})
    return buyer


def open_person(page, server, buyer, step):
    page.goto(f"{server.url}/admin/privacy/person/?q={buyer.id[1:].upper()}")
    page.get_by_role("link", name=buyer.id).click()
    page.locator("#content").get_by_role("link", name=step, exact=True).click()


def export(page, server, buyer):
    open_person(page, server, buyer, "Export")
    page.select_option("[name=identity_check]", "contact")
    page.get_by_role("button", name="Make a download link").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the ZIP").click()
    with zipfile.ZipFile(download.value.path()) as files:
        return files.read("index.html").decode()


def test_export_hold_and_erasure_cover_the_guest_who_proved_an_order(server, officer, buyer):
    assert buyer.said_as_guest in export(officer, server, buyer)
    link = officer.locator("#export-link").inner_text()
    officer.reload()
    expect(officer.get_by_text("still works")).to_be_visible()
    assert server.http.get(link).status_code == 200

    open_person(officer, server, buyer, "Legal hold")
    officer.fill("[name=reason]", "Chargeback dispute")
    officer.get_by_role("button", name="Place the hold").click()
    expect(officer.get_by_text("Chargeback dispute")).to_be_visible()
    memories = f"/customers/{buyer.id}/memories"
    for memory in server.call("GET", memories)["results"]:
        server.call("DELETE", f"{memories}/{memory['id']}", buyer.token)
    assert "<dd>mauve</dd>" in export(officer, server, buyer).partition("kept under the legal hold")[2]
    open_person(officer, server, buyer, "Erase")
    expect(officer.get_by_role("button", name="Erase this person")).to_have_count(0)
    open_person(officer, server, buyer, "Legal hold")
    officer.get_by_role("button", name="Lift the hold").click()
    expect(officer.get_by_text("Chargeback dispute")).to_have_count(0)

    open_person(officer, server, buyer, "Erase")
    expect(officer.locator("#guests input")).to_be_checked()
    officer.select_option("[name=identity_check]", "contact")
    officer.fill("[name=confirmation]", buyer.id)
    officer.get_by_role("button", name="Erase this person").click()
    expect(officer.locator("#not-checked")).to_contain_text("Backups", timeout=90_000)
    assert [server.request("GET", "/sessions", token).status_code for token in (buyer.token, buyer.guest)] == [401, 401]
    assert not server.query(f"SELECT 1 FROM sessions_app_message WHERE text LIKE '{buyer.said_as_guest[:26]}%'")


def test_what_the_policy_says_never_to_keep_is_not_remembered(server, officer):
    def set_rule(rule):
        officer.goto(f"{server.url}/admin/memory/categorypolicy/")
        officer.get_by_role("link", name="sizes").click()
        officer.select_option("[name=rule]", rule)
        officer.click("[name=_save]")
        officer.wait_for_url("**/categorypolicy/")

    visitor = server.visitor()
    set_rule("never")
    try:
        visitor.say("My shoe size is 43. My favourite colour is ochre.")
        assert "ochre" in visitor.memories().values()
        assert "43" not in visitor.memories().values()
    finally:
        set_rule("keep")
