import csv
import io
import json
import re
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from customers.models import Customer
from shop import orders
from shop.importing.import_options import Options
from shop.importing.order_reader import OrderReader
from shop.importing.run import import_file
from shop.models import Order
from shop.records import Item
from tests.shop.conftest import SAMPLES

HEADER = "id,status,date,currency,total\n"
TABLES = ["shopify.csv", "taobao.csv", "plain.csv"]


def check(data, **options):
    return import_file(
        OrderReader, io.BytesIO(data.encode() if isinstance(data, str) else data), Options(dry_run=True, **options)
    )


def read(data, **options):
    report = check(data, **options)
    assert (report.refusal, report.problems) == ("", [])
    return report.sample


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Orders")
    for row in rows:
        sheet.append([cell.strip('="') or None if isinstance(cell, str) else cell for cell in row])
    book.save(file)
    return file.getvalue()


def test_shopify():
    bike, levers, tubes, helmet = read(sample("shopify.csv"))
    assert (bike.number, bike.customer_id, bike.total) == ("2001", "nora@example.com", Decimal("1249.50"))
    assert bike.placed_at == datetime(2026, 3, 25, 8, 15, tzinfo=UTC)
    assert bike.address == "Lindenstraße 4, Köln, 50674, DE"
    assert bike.items[1] == Item("Café racer bell", 2, Decimal("25.25"))
    assert [order.status for order in (bike, levers, tubes, helmet)] == ["shipped", "pending", "cancelled", "refunded"]
    assert levers.customer_id == ""


def test_shopify_json():
    order = {
        "id": 8800,
        "name": "#7",
        "financial_status": "paid",
        "fulfillment_status": None,
        "created_at": "2026-03-25T09:00:00-04:00",
        "currency": "CAD",
        "total_price": "30.00",
        "line_items": [{"name": "Toque", "quantity": 2, "price": "15.00"}],
    }
    (found,) = read(json.dumps({"orders": [order]}))
    assert (found.number, found.status, found.total, found.items) == ("7", "pending", 30, (Item("Toque", 2, 15),))
    assert read(json.dumps({"order": order})) == [found]


def test_shopify_shares_a_discount_out_even_when_shipping_hides_it():
    (order,) = read(
        "Name,Financial Status,Fulfillment Status,Created at,Currency,Subtotal,Total,Refunded Amount,Billing Name,"
        "Lineitem name,Lineitem quantity,Lineitem price,Lineitem sku\n"
        "#1,partially_refunded,fulfilled,2026-03-25,USD,90,100,5,Nora Vogel,Pump,1,60,p-1\n#1,,,,,,,,,Tube,4,10,\n"
    )
    assert [(item.sku, item.paid) for item in order.items] == [("p-1", 54), ("", 36)]
    assert (order.customer_name, order.repaid) == ("Nora Vogel", 5)


@pytest.mark.parametrize(
    ("due", "paid", "refunded", "status"),
    [(80, 80, 80, "refunded"), (80, 0, 80, "refunded"), (80, 70, 70, "refunded"), (80, 40, 40, "delivered")],
)
def test_a_finished_taobao_order_that_was_repaid_in_full_is_refunded(due, paid, refunded, status):
    header = "订单编号,总金额,买家实际支付金额,订单创建时间,退款金额,订单状态"
    assert read(f"{header}\n1,{due},{paid},2026-03-25,{refunded},交易成功\n")[0].status == status


def test_a_dry_run_says_why_orders_would_belong_to_nobody():
    notes = check(
        "id,status,date,currency,total,buyer id\n1,paid,2026-03-25,USD,5,t**7\n2,paid,2026-03-25,USD,5,\n"
    ).notes
    assert any("2 of 2 orders" in note and "buyer id" in note for note in notes)


def test_the_encoding_is_named_and_can_be_overruled(run):
    assert check(sample("taobao.csv").encode("gb18030")).encoding == "GB18030"
    japanese = "id,status,date,currency,total,item\n1,paid,2026-03-25,JPY,5,ゆのみ\n".encode("shift_jis")
    assert read(japanese, encoding="shift_jis")[0].items[0].name == "ゆのみ"
    assert "Encoding: UTF-8" in run(sample("plain.csv"), "--dry-run")


def test_woocommerce_csv():
    (order,) = read(
        "Order Number,Order Status,Order Date,Email (Billing),Order Total Amount,Item #,Item Name,Quantity,Item Cost\n"
        "7,Completed,2026-03-25 09:00,ivy@example.com,30,1,Apron,2,15\n",
        currency="USD",
    )
    assert (order.status, order.email, order.customer_id) == ("shipped", "ivy@example.com", "")
    assert order.items == (Item("Apron", 2, 15),)


def test_taobao():
    teapot, towels, bag = read(sample("taobao.csv").encode("gb18030"))
    assert (teapot.number, teapot.currency, teapot.phone) == ("4815162342108150017", "CNY", "13700002222")
    assert (teapot.tracking_number, teapot.delivered_at) == ("YT5550001112223", datetime(2026, 3, 29, 3, tzinfo=UTC))
    assert [order.status for order in (teapot, towels, bag)] == ["delivered", "pending", "cancelled"]


def test_taobao_sub_orders_add_up():
    (order,) = read(
        "子订单编号,主订单编号,标题,买家实付金额,订单状态,订单创建时间,商品属性\n"
        "11,10,茶杯,20,交易关闭,2026-03-25,颜色：青；容量：200ml\n12,10,茶盘,20,卖家已发货，等待买家确认,2026-03-25,\n"
    )
    assert (order.number, order.total, order.status) == ("10", 40, "shipped")
    assert order.items[0].options == {"颜色": "青", "容量": "200ml"}


def test_a_tmall_report_without_statuses_says_what_it_assumed():
    text = "订单编号,总金额,买家实际支付金额,订单创建时间,退款金额\n1,50,0,2026-03-25,50\n2,30,30,2026-03-25,0\n"
    assert [(order.status, order.total) for order in read(text)] == [("refunded", 50), ("pending", 30)]
    assert any("no status column" in note for note in check(text).notes)
    assert read(text, statuses={"": "delivered"})[1].status == "delivered"


def test_woocommerce():
    mill, towels = read(sample("woocommerce.json"))
    assert mill.items == (Item("Salt & pepper mill", 2, Decimal("24.5"), {"Finish": "Walnut"}),)
    assert (mill.customer_id, mill.placed_at) == ("12", datetime(2026, 3, 25, 16, tzinfo=UTC))
    assert mill.customer_name == "Ivy Marsh"
    assert (towels.customer_id, towels.status, towels.carrier) == ("", "shipped", "USPS")


@pytest.mark.parametrize(
    "write",
    [
        lambda found: json.dumps({"count": 2, "orders": found}),
        lambda found: "\n".join(map(json.dumps, found)),
        lambda found: json.dumps(found).encode("utf-16"),
    ],
)
def test_json_in_other_shapes(write):
    assert read(write(json.loads(sample("woocommerce.json")))) == read(sample("woocommerce.json"))


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    "save",
    [
        lambda rows: as_csv(rows).encode("utf-8-sig"),
        lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
        lambda rows: "sep=;\r" + as_csv(rows, delimiter=";", lineterminator="\r"),
        lambda rows: as_csv([["Orders, March"], [], [f" {name.upper()} " for name in rows[0]], [" "], *rows[1:], []]),
        lambda rows: as_csv([*rows, ["Total", "9"], ["Exported by the shop"]]),
        lambda rows: as_csv(rows + rows),
        lambda rows: as_csv([row[::-1] for row in rows]),
        lambda rows: as_csv([[re.sub(r"^(\d+)\.(\d\d)$", r"\1,\2 €", cell) for cell in row] for row in rows]).replace(
            " €", " 元" if "订单编号" in rows[0] else " €"
        ),
        lambda rows: re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3.\2.\1", as_csv(rows)),
        lambda rows: re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\2/\3/\1", as_csv(rows)),
        as_xlsx,
    ],
)
def test_files_as_people_save_them(name, save):
    assert read(save(list(csv.reader(io.StringIO(sample(name)))))) == read(sample(name))


def test_the_rows_of_an_order_need_not_be_together():
    header, desk, tray, *others = sample("plain.csv").splitlines()
    assert read("\n".join([header, desk, *others, tray])) == read(sample("plain.csv"))


def test_two_equal_items_are_not_taken_for_a_repeated_order():
    (order,) = read("id,status,date,currency,total,item,price\n" + "1,paid,2026-03-25,USD,20,Mug,10\n" * 2)
    assert len(order.items) == 2


def test_a_workbook_knows_its_numbers_and_dates():
    placed = datetime(2026, 2, 1, 9, 30, tzinfo=UTC)
    rows = [HEADER.strip().split(","), [1001, "paid", placed.replace(tzinfo=None), "USD", 0.1 + 0.2]]
    (order,) = read(as_xlsx(rows), decimal=",")
    assert (order.number, order.placed_at, order.total) == ("1001", placed, Decimal("0.30"))
    rows[1][0] = 4815162342108150017
    assert "reformatted" in check(as_xlsx(rows)).problems[0].message


@pytest.mark.parametrize(
    ("rows", "row", "column", "remedy"),
    [
        ("3.92E+18,paid,2026-03-25,USD,5", 2, "id", "Export the file again"),
        ("4815162342108150000,paid,2026-03-25,USD,5", 2, "id", "Export the file again"),
        ("1,paid,01/02/2026,USD,5", 2, "date", "--date-order"),
        ("1,paid,13/02/2026,USD,5\n2,paid,02/13/2026,USD,5\n3,paid,01/02/2026,USD,5", 4, "date", "--date-order"),
        ("1,paid,2026-03-25,USD,1.299", 2, "total", "--decimal"),
        ("1,paid,2026-03-25,USD,", 2, "total", "empty"),
        ("1,packed,2026-03-25,USD,5", 2, "status", "--status"),
        ("1,paid,2026-03-25,,$5", 2, "currency", "--currency"),
        ("1,paid,2026-03-25,USD,5\n\n1,paid,2026-03-25,USD,6", 4, "total", "differs from row 2"),
        ("1,paid,2026-03-25,USD,1,299.00", 2, "", "more cells"),
        ("1,paid,2026-03-25,US", 2, "", "cut short"),
    ],
)
def test_nothing_is_guessed(rows, row, column, remedy):
    (problem,) = check(HEADER + rows).problems
    assert (problem.row, problem.column) == (row, column)
    assert remedy in problem.message


def test_a_missing_quantity_is_not_taken_for_one():
    assert check(sample("plain.csv").replace("Cable tray,2", "Cable tray,")).problems[0].column == "quantity"


def test_the_rest_of_the_file_can_settle_a_doubt():
    first, _ = read(
        f'{HEADER}4815162342108150000,paid,01/02/2026,EUR,1.299\n4815162342108150017,paid,25/02/2026,EUR,"9,50"'
    )
    assert (first.placed_at.month, first.total) == (2, 1299)


def zipped(size):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * size)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "no data"),
        (HEADER, "no data"),
        ("x" * 3001, "IMPORT_MAX_BYTES"),
        (HEADER + "1,paid,2026-03-25,USD,5\n" * 60, "IMPORT_MAX_ROWS"),
        (zipped(5001), "IMPORT_MAX_UNPACKED_BYTES"),
        (zipped(10), "not an XLSX"),
        ("[" * 2000, "nested more than 32"),
        ('[{"id": "1", "date": "2026-03-25", "total": 1}, {"id"', "cut short after 1 objects"),
        (HEADER + '1,"paid,2026-03-25,USD,5\n2,paid,2026-03-25,USD,5', "Row 2 has a misplaced quotation mark"),
        ("id,date,total,Total\n1,2026-03-25,1,2", "Two columns"),
        ("ref,when,sum\n1,2,3", "The file has “ref”, “when”, “sum”"),
        (b"\xd0\xcf\x11\xe0", "Save it as XLSX"),
        ("<table>", "web page"),
    ],
    ids=lambda value: ascii(value[:10]),
)
def test_refusals_name_their_cause(settings, data, cause):
    settings.IMPORT_MAX_BYTES, settings.IMPORT_MAX_ROWS, settings.IMPORT_MAX_UNPACKED_BYTES = 3000, 50, 5000
    assert cause in check(data).refusal


@pytest.mark.parametrize("padding", [0, 63_000])
def test_a_huge_json_number_does_not_crash_the_process(padding):
    assert "digits or more" in check('[{"id": ' + " " * padding + "9" * 4400 + "}]").refusal


@given(st.sampled_from([*TABLES, "woocommerce.json"]), st.integers(0, 600), st.integers(0, 30), st.binary(max_size=8))
def test_damage_never_crashes(name, start, length, junk):
    data = (SAMPLES / name).read_bytes()
    report = check(data[:start] + junk + data[start + length :])
    assert report.refusal or report.valid or report.invalid


@pytest.fixture
def run(db, tmp_path):
    def command(text, *flags):
        (file := tmp_path / "orders.csv").write_text(text, encoding="utf-8")
        output = io.StringIO()
        call_command("import_orders", file, *flags, stdout=output, stderr=output)
        return output.getvalue()

    return command


def test_a_dry_run_stores_nothing_and_a_second_run_changes_nothing(run):
    assert "4 orders can be imported" in run(sample("shopify.csv"), "--dry-run")
    assert not Order.objects.exists()
    assert "4 created" in run(sample("shopify.csv"))
    assert "4 unchanged; 2 belong to no customer" in run(sample("shopify.csv"))
    assert Customer.objects.count() == 2


def test_all_or_nothing_unless_told_otherwise(run):
    text = f"{HEADER}1,paid,2026-03-25,USD,5\n2,paid,soon,USD,5"
    with pytest.raises(CommandError, match="1 of 2 orders are invalid"):
        run(text)
    assert not Order.objects.exists()
    assert "Row 3, column “date”" in run(text, "--skip-invalid")
    assert Order.objects.get().number == "1"


def test_a_failure_while_storing_leaves_nothing(run, monkeypatch):
    store = orders._store
    monkeypatch.setattr(orders, "BATCH", 1)
    monkeypatch.setattr(orders, "_store", lambda batch: 1 / 0 if Order.objects.exists() else store(batch))
    with pytest.raises(ZeroDivisionError):
        run(sample("plain.csv"))
    assert not Order.objects.exists()


def test_any_layout_can_be_mapped(run):
    run(
        "Bestellungen\nNr;Kunde;Datum;Summe;Stand\n7;k9;01.02.26 10:00;1.299;unterwegs\n",
        *("--map=id=Nr", "--map=customer_id=Kunde", "--map=placed_at=Datum", "--map=total=Summe", "--map=status=Stand"),
        *("--status=unterwegs=shipped", "--currency=eur", "--date-order=dmy", "--decimal=,"),
        "--time-zone=Europe/Berlin",
    )
    stored = Order.objects.values_list("customer__external_id", "placed_at", "total", "currency", "status").get()
    assert stored == ("k9", datetime(2026, 2, 1, 9, tzinfo=UTC), 1299, "EUR", "shipped")


def test_an_import_does_not_bring_an_erased_person_back(run, api, settle, settings, tmp_path):
    settings.ERASURE_LEDGER = str(tmp_path / "ledger")
    run(sample("woocommerce.json"))
    assert api("compliance").delete("/api/v1/customers/12").status_code == 202
    settle()
    for _ in ("after the erasure", "after the next import"):
        order = Order.objects.get(number="501")
        assert (order.customer, order.address, order.email_index, order.items[0]["options"]) == (None, "", "", {})
        assert (order.total, Customer.objects.count()) == (58, 0)
        run(sample("woocommerce.json"))
