import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.either_stack


def test_a_supervisor_maps_an_unknown_file_settles_its_dates_and_imports_it(server, browser, tmp_path):
    file = tmp_path / "订单.csv"
    file.write_bytes("单据;日期;金额;状态;商品\nU-1;01.02.2026;12,99元;已发货;<b>茶杯</b>\n".encode("gb18030"))
    page = browser.new_page(base_url=server.url)
    page.goto("/admin/shop/order/import/")
    page.fill("[name=username]", "demo-supervisor")
    page.fill("[name=password]", server.password)
    page.keyboard.press("Enter")
    report = page.locator("#order-report")

    page.get_by_label("Order file").set_input_files(file)
    expect(report).to_contain_text("No column holds id, placed_at, total. Say which does.")
    page.select_option("#column-id", "单据")
    expect(report).to_contain_text("No column holds placed_at, total.")
    page.select_option("#column-placed_at", "日期")
    expect(report).to_contain_text("No column holds total.")
    page.select_option("#column-total", "金额")
    expect(report).to_contain_text("could be 2026-01-02 / 2026-02-01")
    page.get_by_label("Date order").select_option("dmy")
    expect(report).to_contain_text("1 × <b>茶杯</b>")
    assert server.request("GET", "/orders/U-1").status_code == 404

    page.get_by_role("button", name="Import", exact=True).click()
    expect(report).to_contain_text("New: 1.")
    order = server.call("GET", "/orders/U-1")
    assert (order["placed_at"][:10], order["total"], order["currency"]) == ("2026-02-01", "12.99", "CNY")
