from decimal import Decimal

from shop import items
from shop.catalogue import products
from shop.models import Product
from shop.records import ProductRecord, VariantRecord
from tests.console.sample import MARKUP


def make(rows):
    order, ticket = rows["order"], rows["ticket"]
    order.events = [{"at": "2026-03-25T08:00:00Z", "text": MARKUP}]
    order.save()
    ticket.items, ticket.summary = items.for_ticket(order, items.everything(order)), MARKUP
    ticket.save()
    variant = VariantRecord(Decimal(1), MARKUP, {MARKUP: MARKUP})
    products.upsert([ProductRecord(order.number, MARKUP, "USD", (variant,), MARKUP, {MARKUP: MARKUP})])
    return {"product": Product.objects.get(external_id=order.number)}
