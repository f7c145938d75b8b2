"""The interface to a shop's back end. The default has nothing to tell: the local tables are the shop."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext_noop

from shop.items import Line
from shop.models import Order
from shop.records import OrderRecord, ProductRecord

# A job waits three times longer after each failure, up to an hour, so this many ride out a day's outage.
ATTEMPTS_IN_A_DAY = 32


class ShopUnavailable(Exception):
    """The back end gave no usable answer. Trying again later may work."""


class ShopRefused(ShopUnavailable):
    """The back end answered no. Trying again will not help until somebody puts it right."""


class NeedsStaff(ShopRefused):
    """The back end cannot do this safely and has changed nothing. Staff are asked to do it by hand."""


NO_PART_REFUNDS = gettext_noop("The shop's system can only refund a whole order. Make this repayment by hand.")


class Backend:
    """Subclass this and name the class in SHOP_BACKEND.

    A subclass is never called inside a transaction. A write may be repeated after a crash, and must then do no harm.
    """

    def fetch(self, order: Order) -> OrderRecord | None:
        """The order as it is now, or None to use the stored copy."""
        return None

    def changed_since(self, moment: datetime | None) -> Iterator[list[OrderRecord]]:
        """Pages of the orders modified since `moment` (all, for None), oldest change first."""
        return iter(())

    def removed_since(self, moment: datetime | None) -> Iterator[str]:
        """The `remote_id` of each order that was deleted since `moment`."""
        return iter(())

    def products_since(self, moment: datetime | None) -> Iterator[list[ProductRecord]]:
        """Pages of the products modified since `moment` (all, for None), oldest change first."""
        return iter(())

    def fetch_product(self, external_id: str) -> ProductRecord | None:
        """The product as it is now, or None if the shop no longer has it."""
        return None

    def cancel(self, order: Order) -> None:
        """Cancel an order that has not shipped. This must move no money."""

    def change_address(self, order: Order, address: str) -> None:
        """Send an order that has not shipped somewhere else."""

    def refund(self, order: Order, reference: str) -> None:
        """Repay what is left of the order, once for each `reference`. Only called after staff approve."""

    def refund_part(self, order: Order, reference: str, amount: Decimal, lines: Sequence[Line]) -> None:
        """Repay `amount`, once for each `reference`. `lines` are the items given up: none for a price adjustment."""
        raise NeedsStaff(NO_PART_REFUNDS)

    def add_note(self, order: Order, text: str) -> None:
        """Leave a note on the order for the shop's staff, unless it has this one already."""


def backend_path() -> str:
    """The class of the live back end, or "" when the local tables are the shop."""
    if settings.WOOCOMMERCE_URL and not settings.SHOP_BACKEND:
        return "shop.backends.woocommerce.WooCommerce"
    return settings.SHOP_BACKEND


def is_live() -> bool:
    return bool(backend_path())


def backend() -> Backend:
    return import_string(backend_path())() if is_live() else Backend()
