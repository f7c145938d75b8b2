import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.portal.conftest import sign_in_staff

pytestmark = pytest.mark.either_stack


def serious_findings(page):
    return [each["id"] for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_staff_review_and_mask_by_keyboard(browser, server):
    visitor = server.visitor()
    for text in (
        "I live in Ghent",
        "I might be moving to Lille",
        "I think I wear size 40",
        "Maybe I prefer green tea. <img src=x>",
    ):
        visitor.say(text)
    server.settle()
    ((number,),) = server.query(f"SELECT id FROM customers_customer WHERE external_id = '{visitor.id}'")
    errors = []
    with browser.new_context() as context:
        page = sign_in_staff(context.new_page(), server, "support")
        page.on("pageerror", errors.append)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))

        page.goto(f"{server.url}/admin/memory/memorycandidate/?customer__id__exact={number}")
        assert page.locator(".review-card").count() == 3 and serious_findings(page) == []
        page.keyboard.type("jeRennes")
        press(page, "Enter")
        press(page, "a")
        page.keyboard.press("x")
        press(page, "r")
        assert page.locator(".review-card").count() == 0
        assert visitor.memories() == {"self.city": "Rennes", "self.shoe_size": "40", "self.language": "English"}
        page.get_by_role("link", name="Rejected").click()
        assert serious_findings(page) == []
        page.get_by_role("button", name="Undo the rejection").click()
        page.get_by_role("link", name="Waiting", exact=True).click()
        expect(page.locator(".review-card")).to_have_count(1)

        page.goto(f"{server.url}/admin/memory/usermemory/?customer__id__exact={number}")
        assert serious_findings(page) == []
        page.keyboard.press("j")
        press(page, "m")
        assert "self.shoe_size" not in visitor.memories()
        page.keyboard.press("j")
        press(page, "e")
        assert "hidden from staff" in page.content() and serious_findings(page) == []
    assert errors == []
