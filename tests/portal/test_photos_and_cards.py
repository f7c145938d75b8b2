"""What a chat shows beside text, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.pictures import picture
from tests.portal.conftest import assert_accessible, reply_to, say

pytestmark = pytest.mark.either_stack

MARKUP = "<b>Wool</b> socks"
EXTRAS = {
    "cards": [
        {"id": "A1", "status": "shipped", "items": ["Mat"], "total": "9.00", "currency": "GBP"}
        | {"placed_at": "2026-03-01", "estimated_delivery": "2026-03-09"}
        | {"last_scan": {"at": "2026-03-04T18:00:00Z", "text": "Left the Leeds depot"}}
    ],
    "products": [
        {
            "id": "1",
            "name": MARKUP,
            "price": "8.50",
            "currency": "GBP",
            "options": {"size": ["S", "M"]},
            "in_stock": True,
        }
    ],
    "picker": {
        "action": "items:",
        "label": "Return these",
        "items": [{"index": n, "label": name, "quantity": n + 1} for n, name in enumerate(["Mat", "Cap", MARKUP])],
    },
    "buttons": [{"label": "Add a photo of it", "action": "upload", "style": ""}],
}
PASTE = """(box, bytes) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.png", { type: "image/png" }));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


def file(name, content, kind="image/jpeg"):
    return {"name": name, "mimeType": kind, "buffer": content}


def test_photos_are_chosen_or_pasted_checked_sent_and_shown_again(signed_in):
    page = signed_in()
    for refused, cause in (
        (file("notes.pdf", b"%PDF", "application/pdf"), "notes.pdf: That file is not"),
        (file("renamed.jpg", b"plain text"), "renamed.jpg: That file is not"),
    ):
        page.set_input_files("#photo-file", refused)
        expect(page.locator("#problem")).to_contain_text(cause)
    with page.expect_file_chooser() as chooser:
        page.click("#add-photo")
    chooser.value.set_files([file("wrong.jpg", picture()), file("sole.jpg", picture())])
    page.locator("#text").evaluate(PASTE, list(picture("PNG")))
    page.get_by_label("Remove this photo").first.click()
    expect(page.locator("#staged li")).to_have_count(2)
    say(page, "look at the sole")
    page.reload()
    expect(page.locator("#log .customer img[src]")).to_have_count(2)
    page.locator("#log .photo").first.click()
    expect(page.locator("#photo-large")).to_have_js_property("naturalWidth", 60)


def test_cards_the_picker_and_the_upload_button(signed_in, server):
    page = signed_in(timezone_id="America/Los_Angeles", viewport={"width": 360, "height": 720})
    reply_id = say(page, "hello").get_attribute("data-id")
    server.query(f"UPDATE sessions_app_message SET extras = '{json.dumps(EXTRAS)}' WHERE id = {reply_id} RETURNING id")
    page.reload()
    expect(page.locator(".order")).to_contain_text("Mar 9, 2026")
    expect(page.locator(".order")).to_contain_text("Left the Leeds depot")
    for text in (MARKUP, "£8.50", "In stock", "S · M"):
        expect(page.locator(".product")).to_contain_text(text)
    with page.expect_file_chooser():
        page.click("text=Add a photo of it")
    expect(page.get_by_text("Return these")).to_be_disabled()
    page.get_by_role("checkbox", name="Mat").check()
    page.get_by_role("checkbox", name=MARKUP).check()
    page.get_by_label(f"Quantity: {MARKUP}").fill("2")
    assert_accessible(page)
    with page.expect_request("**/messages") as sent:
        page.click("text=Return these")
    assert sent.value.post_data_json["action"] == "items:0x1,2x2"
    expect(page.locator("#log .customer .bubble")).to_have_text(["hello", f"Mat\n{MARKUP} × 2"])
    expect(page.locator(".picker")).to_have_count(0)


def test_an_answer_that_did_not_help_stays_marked_and_leads_to_a_person(signed_in):
    page = signed_in()
    say(page, "what is your return policy?").get_by_text("This did not help").click()
    page.locator("#log .person").last.click()
    reply_to(page, "Talk to a person")
    expect(page.locator("#handler")).to_contain_text("Waiting")
    page.reload()
    expect(page.locator(".unhelpful[aria-pressed=true]")).to_have_count(1)
