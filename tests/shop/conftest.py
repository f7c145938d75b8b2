from datetime import timedelta
from decimal import Decimal
from itertools import count

import pytest
from django.utils import timezone

from shop import changes, orders, rules
from shop.models import Order
from shop.records import Item, OrderRecord


def record(number="1001", **fields):
    defaults = {
        "status": "pending",
        "placed_at": timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=60),
        "currency": "USD",
        "total": Decimal("89.00"),
        "address": "27 Alder Lane, Portland",
        "items": (Item("Boots", 1, Decimal("89.00"), {"engraving": "For Ada"}),),
    }
    return OrderRecord(number=number, **defaults | fields)


@pytest.fixture
def make_order(customer):
    numbers = count(1001)

    def make(status="pending", delivered_days_ago=None, **fields):
        if delivered_days_ago is not None:
            fields["delivered_at"] = timezone.now() - timedelta(days=delivered_days_ago)
        number = str(next(numbers))
        orders.upsert([record(number, **{"customer_id": customer.external_id, "status": status} | fields)])
        return Order.objects.get(number=number)

    return make


@pytest.fixture
def confirm(customer):
    """The customer confirms whatever the rules propose now."""
    keys = count()

    def carry_out(change, order, **fields):
        who = fields.pop("customer", customer)
        fields.setdefault("key", f"key-{next(keys)}")
        fields.setdefault("expected", rules.decide(change, order, guest=who.is_guest).outcome)
        return changes.carry_out(customer=who, change=change, order=order, **fields)

    return carry_out
