from decimal import Decimal

import pytest
from django.db import connection

from language import embeddings
from shop import hnsw
from shop.catalogue import search
from shop.models import Product, Variant


def product(name, description="", variants=({},), **attributes):
    return {
        "id": name,
        "name": name,
        "description": description,
        "attributes": attributes,
        "currency": "usd",
        "variants": [{"price": "20.00", "stock": 3} | variant for variant in variants],
    }


SHOP = [
    product("Touring Tent", "Sleeps two. Packs small for camping trips.", fabric="ripstop nylon"),
    product("Tent Pegs", "A bag of twelve.", material="aluminium"),
    product("Espresso Pot", "Brews strong coffee on any stove.", material="steel"),
    product("Hoodie", variants=[{"sku": f"h-{size}", "options": {"size": size, "colour": "Teal"}} for size in "ML"]),
    product("折叠雨伞", "防风骨架，一键开合。", 面料="黑胶"),
    product("儿童积木", "适合三岁以上，边角圆润。", 材质="榉木"),
]


@pytest.fixture
def send(api):
    service = api("service")
    return lambda *products: service.post("/api/v1/products", list(products))


@pytest.fixture
def stocked(send):
    assert send(*SHOP).json() == {"created": 6, "updated": 0, "unchanged": 0}


def described(text):
    return [each.name for each in search.load(search.described(text))]


def test_a_shop_with_no_catalogue_pays_one_query(db, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert search.names("a tent") == []
    assert (search.exists(), search.described("a tent"), search.variant_of({"name": "Tent"})) == (False, [], None)


def test_sending_again_replaces_the_variants_and_keeps_what_is_left_out(stocked, send):
    assert send(*SHOP).json()["unchanged"] == 6
    change = {"id": "Espresso Pot", "name": "Moka Pot", "currency": "USD", "variants": [{"price": "9", "stock": -2}]}
    assert send(change).json()["updated"] == 1
    ((pk, name),) = search.names("is the moka in stock?")
    (pot,) = search.load([pk])
    assert (name, pot.attributes) == ("Moka Pot", {"material": "steel"})
    assert [(each.price, each.stock) for each in pot.variants.all()] == [(Decimal(9), 0)]
    send(change | {"published": False})
    assert search.names("moka") == search.load([pk]) == []


@pytest.mark.parametrize("wrong", [{"variants": []}, {"variants": [{"price": "-1"}]}, {"currency": "$"}, {"id": 7}])
def test_one_bad_product_stores_none(send, wrong):
    response = send(SHOP[0], SHOP[1] | wrong)
    assert (response.status_code, next(iter(wrong)) in response.text, Product.objects.count()) == (400, True, 0)


def test_names_come_best_first_for_one_query(stocked, django_assert_num_queries):
    assert [name for _, name in search.names("do you have tent pegs")] == ["Tent Pegs", "Touring Tent"]
    with django_assert_num_queries(1):
        assert [name for _, name in search.names("那把傘還有嗎")] == ["折叠雨伞"]
    assert search.names("where is my parcel") == []


def test_words_find_a_product_at_once_and_meaning_follows(stocked, settle):
    assert described("something in nylon") == ["Touring Tent"]
    assert described("an umbrella") == []
    settle()
    for wish, name in [
        ("an umbrella", "折叠雨伞"),
        ("煮咖啡用的", "Espresso Pot"),
        ("下雨天用的", "折叠雨伞"),
    ]:
        assert described(wish)[:1] == [name], wish
    assert described("teal")[0] == "Hoodie"
    assert described("car insurance") == described("推荐一款适合夏天的口红") == []


def test_a_reworded_product_is_found_by_its_new_meaning(stocked, send, settle):
    settle()
    assert described("coffee maker") == ["Espresso Pot"]
    send(product("Bicycle Pump", "Inflates tyres.", material="alloy") | {"id": "Espresso Pot"})
    settle()
    assert (described("coffee maker"), described("自行车打气筒")) == ([], ["Bicycle Pump"])


@pytest.mark.postgresql
def test_postgresql_searches_through_its_index(stocked, settle):
    settle()
    connection.cursor().execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
    assert "products_by_meaning" in hnsw.by_distance(Product.objects.all(), embeddings.embed_one("tent"))[:5].explain()


@pytest.mark.parametrize(
    ("item", "sku"),
    [
        ({"name": "Renamed", "sku": "h-L"}, "h-L"),
        ({"name": "hoodie", "options": {"Size": "m", "Colour": "teal", "Gift note": "Hi"}}, "h-M"),
        ({"name": "Hoodie - L / Teal"}, "h-L"),
        ({"name": "Hoodie"}, None),
        ({"name": "Hoodie", "options": {"size": "S", "colour": "Teal"}}, None),
        ({"name": "Tent Pegs"}, ""),
        ({"name": "Tent"}, None),
    ],
)
def test_an_item_is_one_variant_or_none(stocked, item, sku):
    found = search.variant_of(item)
    assert (found.sku if isinstance(found, Variant) else found) == sku
