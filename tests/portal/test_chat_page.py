"""The customer's side, in Chromium."""

import zipfile

import pytest
from playwright.sync_api import expect

from tests.live import wait_for
from tests.portal.conftest import assert_accessible, reply_by_api, reply_to, say, shop_jwt, type_and_send

pytestmark = pytest.mark.either_stack

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def bubbles(page, role):
    return page.locator(f"#log .{role} .bubble")


def test_an_order_card_then_a_refund_confirmed_by_its_button_and_withdrawn(signed_in):
    page = signed_in()
    expect(say(page, "where are my shoes?").locator(".order")).to_contain_text("RM555000111GB")
    say(page, "I want a refund").locator("button.confirm").click()
    expect(bubbles(page, "assistant")).to_have_count(4)
    expect(page.locator("button.confirm")).to_have_count(0)
    page.click("nav >> text=Requests")
    for text in ("Refund", "Trail shoes", "£64.00"):
        expect(page.locator("#tickets li")).to_contain_text([text])
    page.click("#tickets >> text=Withdraw")
    page.click("#confirm [value=yes]")
    expect(page.locator("#tickets .badge")).to_have_text("Withdrawn")
    expect(page.locator("#tickets button")).to_be_hidden()


def test_a_guest_asks_about_policy_and_opens_the_cited_article(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/#chat")
    expect(page.locator("#notice")).to_be_visible()
    page.click("text=What is your return policy?")
    reply_to(page, "return policy").locator(".footnotes button").first.click()
    expect(page.locator("#article")).to_contain_text("7 days")
    page.keyboard.press("Escape")
    page.click("#notice-seen")
    expect(page.locator("#notice")).to_be_hidden()


def test_creating_an_account_keeps_the_chat_and_signing_out_clears_it(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/#chat")
    say(page, "hello there")
    page.click("#sign-in-link")
    page.click("#register")
    page.fill("[name=name]", "Pia")
    page.fill("[name=login]", "portal-test@example.com")
    page.fill("[name=password]", "plum rain 1984")
    page.click("#enter")
    expect(page.locator("#who")).to_have_text("Pia")
    expect(page.locator("#self-made")).to_be_visible()
    expect(bubbles(page, "customer")).to_have_text(["hello there"])
    page.click("#sign-out")
    expect(page.locator("#log .message")).to_have_count(0)


def test_enter_during_ime_composition_does_not_send(signed_in):
    page = signed_in("zh")
    page.focus("#text")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    keyboard.send("Input.insertText", {"text": "你好"})
    page.keyboard.press("Enter")
    reply_to(page, "你好")
    expect(bubbles(page, "customer")).to_have_text(["你好"])


def test_a_message_written_offline_is_sent_once(signed_in):
    page = signed_in()
    page.context.set_offline(True)
    type_and_send(page, "where are my shoes?")
    expect(page.locator("#outbox")).to_contain_text("Not sent yet")
    page.context.set_offline(False)
    reply_to(page, "where are my shoes?")
    page.reload()
    expect(bubbles(page, "customer")).to_have_text(["where are my shoes?"])


def test_a_message_whose_answer_was_lost_is_not_doubled(signed_in):
    page = signed_in()
    page.route("**/events*", lambda route: route.abort())
    page.reload()
    page.route("**/messages", lambda route: (route.fetch(), route.abort()), times=1)
    say(page, "where are my shoes?")
    page.unroute("**/events*")
    expect(bubbles(page, "assistant")).to_have_count(2)
    expect(bubbles(page, "customer")).to_have_count(1)


def test_two_tabs_agree_and_a_background_tab_catches_up(signed_in, server):
    page = signed_in()
    other = page.context.new_page()
    other.goto(f"{server.url}/#chat")
    say(page, "hello")
    expect(bubbles(other, "customer")).to_have_text(["hello"])
    show = """hidden => {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    other.evaluate(show, True)
    say(page, "where are my shoes?")
    other.evaluate(show, False)
    expect(other.locator("#log .bubble")).to_have_text(page.locator("#log .bubble").all_inner_texts())


def test_a_chat_is_ended_rated_and_found_again(signed_in):
    page = signed_in()
    say(page, "where are my shoes?")
    page.click("#end-chat")
    page.get_by_label("4 out of 5").click()
    expect(page.locator("#rated")).to_be_visible()
    say(page, "one more thing")
    expect(bubbles(page, "customer")).to_have_text(["one more thing"])
    page.click("nav >> text=History")
    page.click("#history >> text=where are my shoes?")
    expect(page.locator("#past")).to_contain_text("RM555000111GB")


def test_the_customer_sees_corrects_downloads_and_switches_off_what_is_remembered(signed_in, server):
    page = signed_in()
    reply = say(page, "My shoe size is 42")
    server.settle()
    reply.get_by_text("Remembered", exact=True).click()
    expect(page.locator("#memories blockquote")).to_contain_text("My shoe size is 42")
    page.click("#memories button:text('Correct')")
    page.fill("#memories input", "43")
    page.keyboard.press("Enter")
    expect(page.locator("#memories strong")).to_have_text("43")
    with page.expect_download() as download:
        page.click("#download")
    assert any(name.endswith(".html") for name in zipfile.ZipFile(download.value.path()).namelist())
    page.click("#memory-on")
    page.click("#confirm [value=yes]")
    expect(page.locator("#no-memories")).to_be_visible()
    page.click("#ask-erasure")
    page.click("#confirm [value=yes]")
    expect(page.locator("#data-result")).to_contain_text("We have your request")


def test_markup_stays_text_everywhere(signed_in, server):
    page = signed_in(name=MARKUP)
    say(page, f"{MARKUP} I live in Porto")
    expect(page.locator("#who")).to_have_text(MARKUP)
    server.settle()
    for tab, place in (("History", "#history"), ("Memory", "#memories")):
        page.click(f"nav >> text={tab}")
        expect(page.locator(place)).to_contain_text("Porto")
    expect(page.locator("b, img[src=x]")).to_have_count(0)


@pytest.mark.parametrize(("language", "scheme", "width"), [("en", "light", 1280), ("zh", "dark", 360)])
def test_every_view_is_accessible_and_fits(signed_in, language, scheme, width):
    page = signed_in(language, color_scheme=scheme, viewport={"width": width, "height": 720})
    for text in ("I live in Porto", "where are my shoes?", "I want a refund", "yes"):
        say(page, text)
    for view in ("chat", "history", "tickets", "memory", "sign-in"):
        page.evaluate("view => location.hash = view", view)
        expect(page.locator(f"#view-{view}")).to_be_visible()
        assert_accessible(page)


def test_after_a_sign_in_from_a_guest_chat_both_open_chats_can_be_reached(server, new_page):
    earlier = server.visitor()
    earlier.say("about my lamp")
    reply_by_api(server, earlier.session, "Your lamp is mended.")
    page = new_page()
    page.goto(f"{server.url}/#chat")
    say(page, "hello from a guest")
    enter = "jwt => import('/static/portal/identity.js').then(identity => identity.enter('shop-sign-in', { jwt }))"
    page.evaluate(enter, shop_jwt(earlier.id))
    expect(page.locator("#unread-elsewhere")).to_be_visible()
    expect(bubbles(page, "customer")).to_have_text(["hello from a guest"])
    expect(page).to_have_title("(1) Regulars support")
    for opening in ("about my lamp", "hello from a guest"):
        page.click("nav >> text=History")
        page.click(f"#history >> text={opening}")
        expect(bubbles(page, "customer")).to_have_text([opening])
        expect(page.locator("#unread-history, #unread-chat").locator("visible=true")).to_have_count(0)


def test_a_double_tap_deletes_one_memory_and_that_can_be_undone(signed_in, server):
    page = signed_in()
    for text in ("I live in Porto", "My shoe size is 42"):
        say(page, text)
    server.settle()

    def remembered():
        return len(server.call("GET", f"/customers/{page.customer_id}/memories")["results"])

    page.click("nav >> text=Memory")
    page.locator("#memories button:text('Delete')").first.dblclick()
    page.locator("#memories button:text('Undo')").first.click()
    page.click("nav >> text=Chat")
    page.click("nav >> text=Memory")
    expect(page.locator("#memories li:not(.deleted)")).to_have_count(2)
    assert remembered() == 2
    page.locator("#memories button:text('Delete')").first.dblclick()
    page.goto("about:blank")
    wait_for(lambda: remembered() == 1, "the deletion")


def test_a_tab_with_no_live_chat_is_signed_out_once_its_customer_is_erased(server, new_page):
    visitor, page = server.visitor(), new_page()
    visitor.say("about my lamp")
    server.call("POST", f"/sessions/{visitor.session}/close", visitor.token, {})
    page.clock.install()
    page.goto(f"{server.url}/#jwt={shop_jwt(visitor.id)}")
    page.click("#end-chat")
    expect(page.locator("#ended")).to_be_visible()
    page.click("nav >> text=History")
    page.reload()
    expect(page.locator("#history")).to_contain_text("about my lamp")
    server.call("DELETE", f"/customers/{visitor.id}", server.token("compliance"))
    page.clock.fast_forward(30_000)
    expect(page.locator("#problem")).to_contain_text("signed out")
    expect(page.locator("#history li")).to_have_count(0)
