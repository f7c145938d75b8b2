"""The widget on a shop's own origin, and the e-mail that brings a customer back. They share a server."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests import mail_server
from tests.live import Server, wait_for
from tests.loopback import in_background
from tests.mail_server import links
from tests.portal.conftest import (
    assert_accessible,
    customer_with_shoes,
    reply_by_api,
    say,
    sessions_of,
    shop_jwt,
    sign_in_staff,
)

pytestmark = pytest.mark.either_stack


class ShopPage(BaseHTTPRequestHandler):
    def do_GET(self):
        script = f'<script src="{self.server.portal.url}/widget.js" data-jwt="{self.path.partition("?")[2]}"></script>'
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f'<!doctype html><html lang="en"><title>Shop</title><body>{script}'.encode())

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """localhost and 127.0.0.1 are different sites, so the frame is a third party."""
    site = ThreadingHTTPServer(("127.0.0.1", 0), ShopPage)
    site.url = f"http://localhost:{site.server_port}"
    with in_background(site), mail_server.serving() as site.mailbox:
        settings = {"WIDGET_ORIGINS": site.url, "EMAIL_URL": site.mailbox.url, "EMAIL_AFTER_SECONDS": "1"}
        site.portal = Server(tmp_path_factory.mktemp("widget"), **settings)
        try:
            site.portal.start()
            yield site
        finally:
            site.portal.stop()


def open_widget(page, address):
    page.goto(address)
    page.get_by_label("Chat with us").click()
    return page.frame_locator("iframe")


def test_a_guest_signs_in_keeps_the_chat_and_loses_it_on_signing_out(shop, new_page):
    page = new_page()
    chat = open_widget(page, shop.url)
    say(chat, "hello from a guest")
    page.evaluate("jwt => Regulars.signIn(jwt)", shop_jwt(customer_with_shoes(shop.portal), "Mia"))
    expect(chat.locator("#who")).to_have_text("Mia")
    expect(chat.locator("#log")).to_contain_text("hello from a guest")
    expect(say(chat, "where are my shoes?")).to_contain_text("RM555000111GB")
    assert page.context.cookies() == []
    page.evaluate("Regulars.signOut()")
    expect(chat.locator("#log .message")).to_have_count(0)


def test_a_page_without_the_jwt_never_shows_the_previous_customers_chat(shop, new_page):
    page = new_page()
    say(open_widget(page, f"{shop.url}/?{shop_jwt(customer_with_shoes(shop.portal))}"), "where are my shoes?")
    chat = open_widget(page, shop.url)
    expect(chat.locator("#welcome")).to_be_visible()
    expect(chat.locator("#log .message")).to_have_count(0)


def test_a_site_that_is_not_allowed_gets_no_chat(shop, browser):
    with browser.new_context() as context:
        page = context.new_page()
        with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
            page.goto(f"http://127.0.0.1:{shop.server_port}")
        expect(page.locator("regulars-chat button")).to_be_hidden()


def test_a_guest_leaves_staff_answer_and_the_email_brings_the_guest_back(shop, new_page):
    page, address = new_page(), "guest@example.org"
    chat = open_widget(page, shop.url)
    say(chat, "let me talk to a person")
    chat.locator("#email-offer input").fill(address)
    chat.locator("#email-offer input").press("Enter")
    expect(chat.locator("#email-offer")).to_contain_text(f"We have sent a link to {address}")
    page.goto(links(wait_for(lambda: shop.mailbox.to(address), "the confirmation")[0])[0])
    page.click("text=Confirm my address")
    expect(page.locator("h1")).to_have_text("Your address is confirmed")
    assert_accessible(page)

    staff = sign_in_staff(new_page(), shop.portal, "support")
    ((session_id,),) = shop.portal.query("SELECT id FROM sessions_app_session ORDER BY started_at DESC LIMIT 1")
    staff.goto(f"{shop.portal.url}/admin/sessions_app/session/{session_id}/change/")
    staff.fill("#composer textarea", "Your kettle is on its way.")
    staff.press("#composer textarea", "Enter")
    expect(staff.locator("#transcript")).to_contain_text("Your kettle")
    staff.get_by_role("button", name="Resolve").click()
    (email,) = wait_for(lambda: shop.mailbox.to(address)[1:], "the e-mail")
    assert "kettle" not in email.get_content()

    launcher = page.locator("regulars-chat button")
    for _ in range(2):
        page.goto(shop.url)
        expect(launcher).to_have_attribute("data-unread", "1")
    page.goto("about:blank")
    page.goto(links(email)[0])
    expect(chat.locator("#log .staff")).to_contain_text("Your kettle is on its way.")
    expect(chat.locator("#log .staff")).to_be_visible()
    expect(launcher).not_to_have_attribute("data-unread", "1")
    assert shop.portal.query(f"SELECT id FROM sessions_app_message WHERE unread AND session_id = '{session_id}'") == []


def test_a_reply_behind_a_closed_widget_stays_unread_until_it_is_opened(shop, new_page):
    page, customer_id = new_page(), customer_with_shoes(shop.portal)
    chat = open_widget(page, f"{shop.url}/?{shop_jwt(customer_id)}")
    say(chat, "let me talk to a person")
    page.evaluate("Regulars.close()")
    (session_id,) = sessions_of(shop.portal, customer_id)
    reply_by_api(shop.portal, session_id, "Here I am.")
    launcher = page.get_by_label("Chat with us (unread: 1)")
    expect(launcher).to_be_visible()
    shop.portal.call("POST", f"/sessions/{session_id}/close", shop.portal.token("support"), {})
    page.reload()
    launcher.click()
    expect(chat.locator("#log .staff")).to_contain_text("Here I am.")
    expect(launcher).to_have_count(0)


def test_a_forgotten_password_is_replaced_through_the_mailed_link(shop, new_page):
    page, login = new_page(), "forgetful@example.org"
    shop.portal.http.post("/portal/register", json={"login": login, "password": "plum rain 1984", "name": "Pia"})
    page.goto(f"{shop.portal.url}/#support-chat")
    expect(page.locator("#reply-waits")).to_be_visible()
    page.click("text=Forgot your password?")
    expect(page.locator("[name=password]")).to_be_hidden()
    page.fill("[name=login]", login)
    page.keyboard.press("Enter")
    expect(page.locator("#reset-sent")).to_be_visible()
    page.goto(links(wait_for(lambda: shop.mailbox.to(login), "the link")[0])[0])
    page.fill("[name=password]", "quince snow 2001")
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_have_text("Pia")


def test_a_customer_with_no_address_is_asked_for_one_when_a_request_waits_for_approval(shop, new_page):
    chat = open_widget(new_page(), f"{shop.url}/?{shop_jwt(customer_with_shoes(shop.portal))}")
    expect(chat.locator("#log .assistant")).to_have_count(1)
    proposal = say(chat, "I want a refund")
    expect(chat.locator("#email-offer")).to_be_hidden()
    proposal.locator("button.confirm").click()
    expect(chat.locator("#email-offer input")).to_be_visible()
