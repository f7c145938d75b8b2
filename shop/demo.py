"""The customers, orders and products of `serve --demo`."""

import tomllib
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from customers import identity
from customers.vault import ledger
from shop import orders
from shop.catalogue import products
from shop.models import Product
from shop.records import Event, Item, OrderRecord, ProductRecord, VariantRecord


@dataclass(frozen=True)
class DemoCustomer:
    external_id: str
    name: str
    language: str


PEOPLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["customers"]
CUSTOMERS = [DemoCustomer(person["id"], person["name"], person["language"]) for person in PEOPLE]


@transaction.atomic
def load() -> None:
    """Dates move up to today on each call. What was changed in the demo stays changed, and the erased stay erased."""
    if not Product.objects.exists():
        catalogue = tomllib.loads(Path(__file__).with_name("demo_products.toml").read_text(encoding="utf-8"))
        products.upsert(map(_product, catalogue["products"]))
    for person in PEOPLE:
        if ledger.was_erased(person["id"]):
            continue
        customer = identity.enrol(person["id"], name=person["name"])
        if not customer.orders.exists():
            customer.language = person["language"]
            customer.save(update_fields=["language"])
        orders.upsert(_record(person, order) for order in person["orders"])


def _product(product: dict[str, Any]) -> ProductRecord:
    variants = tuple(VariantRecord(**{**each, "price": Decimal(each["price"])}) for each in product["variants"])
    told = (product["description"], product.get("attributes"))
    return ProductRecord(product["id"], product["name"], product["currency"], variants, *told)


def _record(person: dict[str, Any], order: dict[str, Any]) -> OrderRecord:
    now = timezone.now()
    items = [Item(**{**item, "price": Decimal(item["price"])}) for item in order["items"]]
    return OrderRecord(
        number=order["id"],
        customer_id=person["id"],
        status=order["status"],
        placed_at=now - timedelta(days=order["placed"]),
        delivered_at=now - timedelta(days=order["delivered"]) if "delivered" in order else None,
        currency=person["currency"],
        total=Decimal(sum(item.quantity * (item.price or 0) for item in items)),
        carrier=order.get("carrier", ""),
        tracking_number=order.get("tracking", ""),
        address=person["address"],
        email=person["email"],
        phone=person["phone"],
        items=tuple(items),
        estimated_delivery=timezone.localdate() + timedelta(days=order["due"]) if "due" in order else None,
        events=tuple(Event(now - timedelta(days=days), text) for days, text in order.get("scans", ())),
    )
