import json
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path
from threading import Barrier
from types import SimpleNamespace

import pytest
from django.db import connection
from django.utils import timezone

from jobs.models import Job
from shop import changes, orders, rules
from shop.models import Order
from shop.records import Item, OrderRecord
from tests.shop.scripted_shop import ScriptedWooCommerce, serving

SAMPLES = Path(__file__).parent / "samples"
TEMPLATE = json.loads((SAMPLES / "woocommerce.json").read_text())[0]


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


def together(*actions):
    """Each in its own thread, started at the same moment. Gives their results or exceptions."""
    start = Barrier(len(actions))

    def run(action):
        start.wait()
        try:
            return action()
        except Exception as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def goods(*prices):
    """Items A, B, C…, each from a price or a (quantity, price)."""
    lines = [price if isinstance(price, tuple) else (1, price) for price in prices]
    return tuple(Item(chr(65 + n), quantity, price and Decimal(price)) for n, (quantity, price) in enumerate(lines))


@pytest.fixture
def supervisor(staff):
    return staff("supervisor").user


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
        asking = fields.pop("asking", ())
        shown = rules.decide(change, order, guest=who.is_guest, lines=asking)
        if "expected" not in fields:
            fields |= {"expected": shown.outcome, "lines": shown.lines or asking, "amount": shown.amount}
        return changes.carry_out(customer=who, change=change, order=order, **fields)

    return carry_out


@pytest.fixture
def receiver(settings):
    """The shop's endpoint for our webhooks. It answers with `statuses` in turn, then 200."""

    def answer(request):
        endpoint.requests.append(request)
        return (endpoint.statuses.pop(0) if endpoint.statuses else 200), {}, {}

    with serving(answer) as url:
        endpoint = SimpleNamespace(requests=[], statuses=[])
        settings.WEBHOOK_URL, settings.WEBHOOK_SECRET = f"{url}/events", "whsec_c2VjcmV0LWZvci10ZXN0cw=="
        yield endpoint


def document(number, /, **fields):
    return deepcopy(TEMPLATE) | {"id": number, "number": str(number)} | fields


@pytest.fixture
def woo(db, settings):
    shop = ScriptedWooCommerce()
    with serving(shop) as url:
        settings.WOOCOMMERCE_URL, settings.WOOCOMMERCE_KEY, settings.WOOCOMMERCE_SECRET = url, shop.KEY, shop.SECRET
        yield shop


@pytest.fixture
def later(settle):
    def run(**options):
        Job.objects.update(due_at=timezone.now(), error="")
        settle(**options)

    return run
