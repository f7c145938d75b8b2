"""A dialogue's orders and products, as the shop's records."""

from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from chat.replay.scripts import Goods, Listing, Purchase, Text
from shop.records import Event, Item, OrderRecord, ProductRecord, VariantRecord

USUAL_TOTAL = Decimal("59.00")
CURRENCIES = {"en": "USD", "zh": "CNY"}


def order(purchase: Purchase, number: str, buyer: str, language: str) -> OrderRecord:
    now, delivered, due = timezone.now(), purchase.delivered_days_ago, purchase.due_in_days
    price = USUAL_TOTAL if purchase.total is None else purchase.total
    goods = purchase.items or [Goods(name=purchase.item or number, price=price)]
    return OrderRecord(
        number=number,
        customer_id=f"{buyer}-other" if purchase.someone_elses else buyer,
        status=purchase.status,
        placed_at=now - timedelta(days=purchase.placed_days_ago),
        delivered_at=None if delivered is None else now - timedelta(days=delivered),
        currency=CURRENCIES[language],
        total=purchase.total or sum((each.price * each.quantity for each in goods), Decimal()),
        tracking_number=purchase.tracking_number,
        events=tuple(
            Event(now + timedelta(days=day), _text(text, language))
            for day, text in enumerate(purchase.scans, start=-len(purchase.scans))
        ),
        estimated_delivery=None if due is None else timezone.localdate() + timedelta(days=due),
        address=_text(purchase.address, language),
        email=purchase.email,
        items=tuple(
            Item(_text(each.name, language), each.quantity, each.price, _options(each, language), each.sku)
            for each in goods
        ),
    )


def product(listing: Listing, key: str, language: str) -> ProductRecord:
    variants = tuple(
        VariantRecord(each.price, each.sku, _options(each, language), each.stock) for each in listing.variants
    )
    name, description = _text(listing.name, language), _text(listing.description, language)
    return ProductRecord(f"replay-{key}", name, CURRENCIES[language], variants, description)


def _options(goods: Goods, language: str) -> dict[str, str]:
    return {name: _text(value, language) for name, value in goods.options.items()}


def _text(text: Text, language: str) -> str:
    if isinstance(text, str):
        return text
    return text.get("zh" if language == "zh" else "en") or next(iter(text.values()), "")
