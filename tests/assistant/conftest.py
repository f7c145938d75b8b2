import tomllib
import uuid

import pytest

from chat.conversation import converse
from chat.replay import scripts
from chat.replay.runner import Performance
from sessions_app import transitions
from shop.backends import Backend, ShopUnavailable
from shop.models import Order, Ticket

BASKET = tomllib.loads(scripts.BASKET.read_text(encoding="utf-8"))


class Shopper(Performance):
    """A customer with these orders, or the usual: sweater (pending), boots (shipped), speaker, blender (delivered)."""

    def __init__(self, *orders, **changes):
        bought = {key: BASKET["orders"][key] for key in orders or BASKET["usual"]}
        super().__init__(scripts.Dialogue(**{"name": "", "language": "en", "orders": bought, "steps": []} | changes))

    def say(self, text, action=""):
        text = text.format(**self.numbers)
        return converse(self.session, text, client_id=uuid.uuid4().hex, action=action)[1]

    @property
    def state(self):
        return transitions.load(self.session)

    @property
    def tickets(self):
        return list(Ticket.objects.filter(customer=self.customer).order_by("pk"))

    def order(self, key):
        return Order.objects.get(number=self.numbers[key])


@pytest.fixture
def shopper(db):
    return Shopper()


class FlakyShop(Backend):
    failures = 0
    reads = 0

    def fetch(self, order):
        FlakyShop.reads += 1
        if FlakyShop.failures:
            FlakyShop.failures -= 1
            raise ShopUnavailable("no answer")


@pytest.fixture
def flaky_shop(settings):
    settings.SHOP_BACKEND = f"{__name__}.FlakyShop"
    FlakyShop.failures = FlakyShop.reads = 0
    return FlakyShop
