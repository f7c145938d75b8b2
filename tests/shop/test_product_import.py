import csv
import io
import json
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from shop.catalogue import search
from shop.importing.import_options import Options
from shop.importing.product_reader import ProductReader
from shop.importing.run import import_file
from shop.models import Product
from shop.records import VariantRecord
from tests.shop.conftest import SAMPLES
from tests.shop.test_import import as_csv, as_xlsx, sample

TABLES = ["shopify-products.csv", "woocommerce-products.csv", "plain-products.csv"]


def check(data, **options):
    stream = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return import_file(ProductReader, stream, Options(dry_run=True, currency="USD", **options))


def read(data, **options):
    report = check(data, **options)
    assert (report.refusal, report.problems) == ("", [])
    return report.sample


def test_shopify():
    jersey, frame = read(sample("shopify-products.csv"))
    assert (jersey.external_id, jersey.description) == ("jersey", "Light & breathable. Three pockets, one zipped.")
    assert jersey.attributes == {"fabric": "merino", "brand": "Velo", "category": "Clothing"}
    assert jersey.variants[1] == VariantRecord(Decimal("59.50"), "J-M", {"Size": "M", "Colour": "Red"}, 0)
    assert [variant.stock for variant in jersey.variants] == [4, 0, None]
    assert (frame.published, frame.variants) == (False, (VariantRecord(Decimal("1249.50"), "0042"),))


def test_shopifys_newer_column_names():
    (cap,) = read("Title,URL handle,SKU,Option1 name,Option1 value,Price,Inventory quantity\nCap,cap,C,Size,S,9,2\n")
    assert cap.variants == (VariantRecord(Decimal(9), "C", {"Size": "S"}, 2),)


def test_woocommerce():
    apron, note = read(sample("woocommerce-products.csv"))
    assert (apron.external_id, apron.description) == ("10", "Heavy canvas. Two pockets. Machine washable.")
    assert apron.attributes == {"category": "Kitchen", "Material": "Canvas"}
    assert [(v.options, v.price, v.stock) for v in apron.variants] == [({"Size": "S"}, 19.5, 7), ({"Size": "L"}, 26, 0)]
    assert note.variants == (VariantRecord(Decimal("2.50")),)  # Its sale is over.


def test_the_json_that_the_api_takes():
    product = {"id": "p", "name": "Mug", "attributes": {"material": "clay"}, "currency": "EUR", "published": False}
    variants = [{"sku": "m", "options": {"colour": "red"}, "price": "7.50", "stock": 0}]
    (mug,) = read(json.dumps({"products": [product | {"variants": variants}]}))
    assert (mug.attributes, mug.currency, mug.published) == ({"material": "clay"}, "EUR", False)
    assert mug.variants == (VariantRecord(Decimal("7.50"), "m", {"colour": "red"}, 0),)


def test_any_table_can_be_mapped():
    columns = {"name": "Artikel", "price": "Preis", "option.Größe": "Gr", "attribute.Stoff": "Stoff"}
    (hemd,) = read("Artikel;Gr;Stoff;Preis\nHemd;M;Leinen;39,90\nHemd;L;Leinen;39,90\n", columns=columns)
    assert (hemd.external_id, hemd.attributes) == ("Hemd", {"Stoff": "Leinen"})
    assert [(v.options, str(v.price)) for v in hemd.variants] == [({"Größe": size}, "39.90") for size in "ML"]


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    "save",
    [
        lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
        lambda rows: as_csv([["Our range"], [], *rows, ["Total", "9"]], delimiter=";").encode("utf-8-sig"),
        lambda rows: as_csv(rows + rows),
        lambda rows: as_csv([[name.replace("(", "（").replace(")", "）") for name in rows[0]], *rows[1:]]),
        as_xlsx,
    ],
)
def test_files_as_people_save_them(name, save):
    assert read(save(list(csv.reader(io.StringIO(sample(name)))))) == read(sample(name))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name,price\n1,Mug,\n", "empty"),
        ("id,name,price\n1,Mug,1.299\n", "--decimal"),
        ("id,name,price\n1,Mug,5\n1,Cup,5\n", "differs from row 2"),
        ("id,name,price\n1,Mug,5\n1,Mug,6\n", "same options and SKU"),
        ("id,name,price,stock\n1,Mug,5,lots\n", "not an amount"),
        ("id,name,price,status\n1,Mug,5,soon\n", "neither yes nor no"),
        ("ID,Type,Name,Regular price,Parent\n2,variation,Mug - S,5,id:1\n", "not in the file"),
    ],
)
def test_nothing_is_guessed(text, cause):
    (problem,) = check(text).problems
    assert cause in problem.message


@given(st.sampled_from(TABLES), st.integers(0, 600), st.integers(0, 30), st.binary(max_size=8))
def test_damage_never_crashes(name, start, length, junk):
    data = (SAMPLES / name).read_bytes()
    report = check(data[:start] + junk + data[start + length :])
    assert report.refusal or report.valid or report.invalid


def test_the_command_takes_the_shops_only_currency_or_asks(db, make_order):
    def run(*flags):
        call_command(
            "import_products", SAMPLES / "shopify-products.csv", *flags, stdout=(out := io.StringIO()), stderr=out
        )
        return out.getvalue()

    with pytest.raises(CommandError, match="--currency"):
        run()
    make_order(currency="GBP")
    assert "59.50–61.25 GBP" in run("--dry-run")
    assert not Product.objects.exists()
    assert ("2 created" in run(), "2 unchanged" in run()) == (True, True)
    assert [name for _, name in search.names("a jersey or a frame")] == ["Café racer jersey"]


def test_an_upload_is_previewed_then_stored(staff):
    def send(step):
        file = SimpleUploadedFile("p.csv", sample("plain-products.csv").encode("gb18030"))
        return staff("supervisor").post("/admin/shop/product/import/", {"file": file, "step": step}).text

    assert all(text in send("preview") for text in ("紫砂茶壶", "GB18030", "1299.50–1350.25"))
    assert not Product.objects.exists()
    assert "New: 2." in send("store")
