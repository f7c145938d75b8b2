"""The main job in Chromium: a customer is served, is remembered after a restart, and staff see why."""

import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.portal.conftest import say, sessions_of, sign_in_staff, type_and_send

PHONE = "13912345670"
ABOUT_ME = "我住在杭州，平时穿42码的鞋"


def on_disk(server, text):
    files = [server.log, *Path(server.env["DATA_DIR"]).rglob("*")]
    return any(text.encode() in file.read_bytes() for file in files if file.is_file())


def test_served_remembered_reviewed_exported_and_erased(start_server, new_page):
    server, page = start_server(), new_page()
    ((number, tracking),) = server.query(
        "SELECT o.number, o.tracking_number FROM shop_order o JOIN customers_customer c ON c.id = o.customer_id "
        "WHERE c.external_id = 'demo-lin' AND o.status = 'shipped'"
    )
    page.goto(server.url)
    page.click("[data-person=demo-lin]")
    page.wait_for_url("**lang=zh*")
    expect(page.locator("#log .assistant")).to_have_count(1)

    expect(say(page, f"订单 {number} 还没发货")).to_contain_text(tracking)
    expect(say(page, "我要退款")).to_contain_text(number)
    expect(say(page, "确认")).to_contain_text("工单")
    (ticket,) = server.call("GET", "/tickets?customer_id=demo-lin")["results"]
    assert (ticket["kind"], ticket["order_id"], ticket["status"]) == ("refund", number, "open")

    say(page, ABOUT_ME)
    say(page, f"我的手机号是{PHONE}")
    expect(say(page, "取消还没发货的那一单").locator("button.confirm")).to_be_visible()
    page.click("#end-chat")
    expect(page.locator("#ended")).to_be_visible()
    server.restart()
    page.reload()
    expect(page.locator("#log .assistant")).to_contain_text("取消")
    expect(say(page, "我住在哪个城市？")).to_contain_text("杭州")
    expect(say(page, "我穿多大码的鞋？")).to_contain_text("42")
    server.settle()
    assert not on_disk(server, PHONE)
    assert PHONE not in str(server.query("SELECT text FROM sessions_app_message"))

    support = sign_in_staff(new_page(), server, "support")
    for value, action in (("杭州", "[name=do][value=mask]"), ("42", "a.danger")):
        support.goto(f"{server.url}/admin/memory/usermemory/?q={value}")
        support.locator("#result_list tbody th a").first.click()
        expect(support.locator("#content")).to_contain_text(ABOUT_ME if value == "杭州" else "42")
        support.click(action)
    support.locator("#content form [type=submit]").click()
    support.wait_for_url("**/usermemory/")
    remembered = {row["value"] for row in server.call("GET", "/customers/demo-lin/memories")["results"]}
    assert not remembered & {"杭州", "42"}

    compliance = sign_in_staff(new_page(), server, "compliance")
    compliance.goto(f"{server.url}/admin/privacy/person/?q={PHONE}")
    compliance.locator("#result_list tbody th a").click()
    compliance.get_by_role("link", name="Export", exact=True).click()
    compliance.select_option("[name=identity_check]", index=1)
    compliance.click("text=Make a download link")
    with compliance.expect_download() as download:
        compliance.click("text=Download the ZIP")
    export = zipfile.ZipFile(download.value.path())
    assert any(PHONE.encode() in export.read(name) for name in export.namelist())
    compliance.goto(compliance.url.replace("/export/", "/erase/"))
    compliance.select_option("[name=identity_check]", index=1)
    compliance.fill("[name=confirmation]", "demo-lin")
    compliance.click("text=Erase this person for good")
    compliance.wait_for_url("**/erasure/**")
    server.settle()
    compliance.reload()
    expect(compliance.get_by_role("status").last).to_contain_text("has been erased")
    expect(page.locator("#log .message")).to_have_count(0)
    assert not on_disk(server, ABOUT_ME)


def test_a_handoff_a_takeover_and_an_approval_between_two_browsers(server, signed_in, new_page):
    page = signed_in(name="Handoff Test")
    say(page, "I want a refund for the shoes")
    say(page, "yes")
    say(page, "let me talk to a person")
    expect(page.locator("#handler")).to_contain_text("Waiting")

    staff = sign_in_staff(new_page(), server, "supervisor")
    (session_id,) = sessions_of(server, page.customer_id)
    staff.goto(f"{server.url}/admin/sessions_app/session/{session_id}/change/")
    staff.fill("#composer textarea", "<b>Hello</b>, I am looking at it now.")
    staff.press("#composer textarea", "Enter")
    expect(page.locator("#log .staff")).to_contain_text("<b>Hello</b>, I am looking")
    expect(page.locator("#log .event")).to_contain_text("has joined")
    type_and_send(page, "thank you, the left one leaks")
    expect(staff.locator("#transcript")).to_contain_text("the left one leaks")

    (ticket,) = server.call("GET", f"/tickets?customer_id={page.customer_id}")["results"]
    staff.goto(f"{server.url}/admin/shop/ticket/{ticket['id']}/change/")
    staff.fill("#reason", "Sorry about the leak.")
    staff.click("[name=decision][value=approve]")
    expect(page.locator("#log .event").last).to_contain_text("Amount approved: 64.00 GBP.\nSorry about the leak.")

    page.click("#hand-back")
    expect(page.locator("#handler")).to_contain_text("assistant")
    expect(say(page, "where are my shoes?")).to_contain_text("refunded")
