"""The widget on a shop's own origin."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.live import Server
from tests.loopback import in_background
from tests.portal.conftest import customer_with_shoes, say, shop_jwt

pytestmark = pytest.mark.front_end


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
    site.portal = Server(tmp_path_factory.mktemp("widget"), demo=False, WIDGET_ORIGINS=site.url)
    with in_background(site):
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
