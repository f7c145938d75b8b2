"""The console in Chromium, against a real server, with the customer on the API."""

from datetime import UTC, datetime

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.portal.conftest import sign_in_staff

pytestmark = pytest.mark.either_stack

MARKUP = '<img src=x onerror="window.injected=1"><script>window.injected=1</script>'
PHONE_SCREEN = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
AXE = Axe().axe_script
SERIOUS_FINDINGS = """async (part) => {
  const { violations } = await axe.run(part, { resultTypes: ["violations"], selectors: false, preload: false });
  return violations.filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => [v.id, v.nodes[0].html]);
}"""
expect.set_options(timeout=30_000)


@pytest.fixture
def console(browser, server):
    """console("support"): a signed-in page. Any error in its log, or markup that became an element, fails the test."""
    opened, errors = [], []

    def sign_in(role, **options):
        page = browser.new_context(base_url=f"{server.url}/admin/", **options).new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        sign_in_staff(page, server, role)
        page.errors = errors
        opened.append(page)
        return page

    yield sign_in
    for page in opened:
        assert page.locator("img[src=x]").count() == 0
        page.context.close()
    assert errors == []


@pytest.fixture
def visitor(server):
    return server.visitor()


def open_chat(page, visitor):
    page.goto(f"sessions_app/session/{visitor.session}/change/")
    return page.locator("#composer textarea")


def from_staff(visitor):
    return [message["text"] for message in visitor.messages() if message["role"] == "staff"]


def assert_accessible(page, part="html"):
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"{AXE};0")
    assert page.evaluate(SERIOUS_FINDINGS, part) == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def test_a_handoff_reaches_the_inbox_and_is_answered_by_keyboard(console, visitor):
    page = console("support")
    page.goto("inbox/")
    visitor.say("I am allergic to latex")
    visitor.say(f"I want to talk to a human {MARKUP}")
    row = page.locator(f"#open-{visitor.session}")
    expect(row).to_contain_text(MARKUP)
    for _ in range(page.locator("#chat-list a").count()):
        page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("#briefing")).to_contain_text("Asked for a person")
    expect(page.locator("#briefing")).to_contain_text("latex")

    box, log = page.locator("#composer textarea"), page.get_by_role("log")
    expect(box).to_be_focused()
    box.fill(f"Hello {MARKUP}")
    box.press("Enter")
    expect(log.locator(".staff")).to_contain_text(f"Hello {MARKUP}")
    box.press("Alt+n")
    box.fill(f"Private {MARKUP}")
    box.press("Enter")
    expect(log.locator(".note")).to_contain_text(f"Private {MARKUP}")
    assert visitor.say("Thanks for coming")["reply"] is None
    expect(log.locator(".customer").last).to_contain_text("Thanks for coming")
    assert from_staff(visitor) == [f"Hello {MARKUP}"]
    assert_accessible(page)

    page.click("#hand-back")
    expect(log).to_contain_text("assistant again")
    assert visitor.say("Hello")["reply"]
    page.click("#resolve")
    expect(page.get_by_text("The chat is resolved.")).to_be_visible()
    assert "resolved" in visitor.messages()[-1]["text"]


def test_the_reply_box(console, visitor):
    visitor.say("Hello")
    page = console("support")
    box = open_chat(page, visitor)
    box.fill("nihao")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    page.reload()
    expect(box).to_have_value("nihao")
    box.fill("/anything")
    box.press("Enter")
    expect(box).to_have_value("Is there anything else that I can do for you today?")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/reply/", lose_the_answer, times=1)
    box.press("Enter")
    expect(page.locator("#problem")).to_contain_text("Try again")
    page.errors.clear()  # the browser's own report of that lost answer
    box.press("Enter")
    expect(box).to_have_value("")
    assert from_staff(visitor) == ["Is there anything else that I can do for you today?"]


def test_a_supervisor_reveals_a_value_with_a_reason(console, visitor):
    visitor.say("My number is 13812345678")
    page = console("supervisor")
    open_chat(page, visitor)
    page.get_by_role("log").get_by_role("button", name="138****5678").first.click()
    page.get_by_label("To contact the customer").check()
    assert_accessible(page)
    page.get_by_role("dialog").get_by_role("button", name="Reveal").click()
    expect(page.get_by_role("log")).to_contain_text("My number is 13812345678")


def test_an_approval_from_the_briefing_reaches_the_customer(console, server, visitor):
    order = {"id": "77120045", "customer_id": visitor.id, "status": "shipped", "currency": "USD", "total": "9.00"}
    order |= {"placed_at": datetime.now(UTC).isoformat(), "items": [{"name": MARKUP, "quantity": 1, "price": "9.00"}]}
    server.call("POST", "/orders", body=[order])
    visitor.say("I want a refund for order 77120045")
    assert visitor.say("Yes")["state"]["stop_reason"] == "need_approval"
    page = console("supervisor")
    open_chat(page, visitor)
    expect(page.locator("#briefing")).to_contain_text(MARKUP)
    page.locator("#briefing").get_by_role("link", name="Refund").click()
    page.fill("textarea", f"Goodwill {MARKUP}")
    page.get_by_role("button", name="Approve").click()
    page.wait_for_load_state()
    open_chat(page, visitor)
    expect(page.get_by_role("log")).to_contain_text(f"Goodwill {MARKUP}")
    assert f"Goodwill {MARKUP}" in visitor.messages()[-1]["text"]


def test_a_memory_is_reviewed_and_then_recalled_on_the_customers_page(console, visitor):
    visitor.say("My shoe size is 42")
    visitor.say("I think my shoe size might be 43")
    assert visitor.memories() == {"self.shoe_size": "42"}
    page = console("support")
    page.get_by_role("searchbox", name="Find anything").fill(visitor.id)
    page.keyboard.press("Enter")
    expect(page.locator("#chats")).to_contain_text(visitor.id)
    assert_accessible(page, "#main")
    page.locator("#customers").get_by_role("link", name=visitor.id).click()
    customer_page = page.url
    page.get_by_role("link", name="1 to review").click()
    assert_accessible(page)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name="Accept").last.click()
    assert visitor.memories() == {"self.shoe_size": "43"}
    page.goto(customer_page)
    expect(page.locator(".rg-timeline .earlier")).to_have_text("42")
    page.get_by_label("Try a recall").fill(f"shoe size {MARKUP}")
    page.keyboard.press("Enter")
    expect(page.locator("#recall li").first).to_contain_text("43")
    assert_accessible(page)


def test_the_menu_language_and_theme_work_by_keyboard_on_a_phone(console):
    page = console("support", **PHONE_SCREEN)
    expect(page.locator("html")).to_have_class("dark")
    page.get_by_role("button", name="Menu", exact=True).press("Enter")
    page.locator(".rg-account summary").press("Enter")
    page.get_by_role("button", name="Light").press("Enter")
    page.get_by_role("button", name="简体中文").press("Enter")
    expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
    expect(page.locator("html")).to_have_class("light")


def test_a_promise_is_tracked_in_one_click_and_an_erasure_clears_the_tab(console, server, visitor):
    visitor.say("My kettle leaks")
    page = console("support")
    box = open_chat(page, visitor)
    box.fill("I will send you a new lid tomorrow.")
    box.press("Enter")
    track = page.get_by_role("button", name="Track it")
    expect(track).to_be_visible()
    assert_accessible(page, "#main")
    track.click()
    expect(page.get_by_role("log").get_by_role("link", name="Promise")).to_be_visible()
    expect(page.locator("#promised")).to_contain_text("Mia")
    expect(track).to_have_count(0)

    box.fill("A draft about the kettle")
    server.call("DELETE", f"/customers/{visitor.id}", server.token("compliance"))
    expect(page.get_by_role("heading", name="Page not found")).to_be_visible()
    page.errors.clear()  # the browser's own report of the 404
    assert "kettle" not in page.content() + page.evaluate("JSON.stringify(sessionStorage)")
    server.settle()


def test_the_upload_pages_raise_no_error_and_keep_the_focus(console):
    page = console("supervisor")
    page.goto("articles/article/upload/")
    page.locator("[type=file]").set_input_files({"name": "a.md", "mimeType": "text/plain", "buffer": b"# A\nB"})
    page.goto("shop/order/import/")
    rows = b"id,placed_at,total,status\nT-1,2026-01-31,5,shipped\n"
    page.locator("[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": rows})
    box = page.locator("#order-report [type=text]").first
    box.fill("USD")
    with page.expect_response(lambda response: response.request.method == "POST"):
        box.press("Tab")
        reached = page.evaluate("document.activeElement.name")
    expect(page.locator("#order-progress")).to_be_hidden()
    assert reached and reached == page.evaluate("document.activeElement.name")


def test_every_page_is_accessible_on_a_desk_in_the_light_and_on_a_phone_in_the_dark(console, visitor):
    asked = visitor.say("Do you rent out ladders?")["message"]["id"]
    page = console("administrator")
    paths = page.locator(".rg-sections a").evaluate_all("links => links.map(link => link.pathname)")
    assert len(paths) > 15
    screens = [({"width": 1280, "height": 720}, "light"), (PHONE_SCREEN["viewport"], "dark")]
    for path in [*paths, f"fix/{asked}/", "authenticator/"]:
        page.goto(path)
        page.add_style_tag(content="* { transition: none !important }")
        for size, theme in screens:
            page.set_viewport_size(size)
            page.evaluate("theme => Alpine.$data(document.documentElement).switchTheme(theme)", theme)
            expect(page.locator("html")).to_have_class(theme)
            assert_accessible(page, "html" if path == "authenticator/" else "#main")
        screens.reverse()  # the next page starts as this one ended
