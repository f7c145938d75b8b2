"""Keep the local orders and products up to date with a live back end."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from shop import orders
from shop.backends import backend, backend_path
from shop.catalogue import products
from shop.models import Order, Product, SyncCursor, UnreadableOrder
from shop.records import OrderRecord, ProductRecord

# An order can be saved a moment after the time that it is stamped with.
OVERLAP = timedelta(minutes=1)
# A deleted product, or a change to one variation, does not show in the list of what was modified.
ALL_PRODUCTS_EVERY = timedelta(hours=6)


def pull(*, everything: bool = False) -> Iterator[Counter[str]]:
    """Stores a page of orders at a time and yields its counts. After a failure, the next run carries on from there."""
    cursor = _cursor("")
    since = None if everything else _since(cursor)
    for remote_id in backend().removed_since(since):
        order_removed(remote_id)
    for page in backend().changed_since(since):
        counts = orders.upsert(page)
        _advance(cursor, page)
        yield counts


def pull_products(*, everything: bool = False) -> Iterator[Counter[str]]:
    cursor, last_whole, started = _cursor(" products"), _cursor(" all products"), timezone.now()
    everything = everything or last_whole.modified_at is None or started - last_whole.modified_at > ALL_PRODUCTS_EVERY
    unseen = set(Product.objects.filter(synced=True, published=True).values_list("external_id", flat=True))
    for page in backend().products_since(None if everything else _since(cursor)):
        counts = products.upsert(page, synced=True)
        unseen -= {record.external_id for record in page}
        _advance(cursor, page)
        yield counts
    if everything:
        for external_id in unseen:
            products.take_off_sale(external_id)
        last_whole.modified_at = started
        last_whole.save()


def pull_product(external_id: str) -> None:
    if record := backend().fetch_product(external_id):
        products.upsert([record], synced=True)
    else:
        products.take_off_sale(external_id)


def order_removed(remote_id: str) -> None:
    """It will not ship. One that has shipped stays as it is."""
    Order.objects.filter(remote_id=remote_id, status=Order.Status.PENDING).update(status=Order.Status.CANCELLED)
    UnreadableOrder.objects.filter(remote_id=remote_id).delete()


def _cursor(suffix: str) -> SyncCursor:
    return SyncCursor.objects.get_or_create(source=f"{backend_path()} {settings.WOOCOMMERCE_URL}{suffix}")[0]


def _since(cursor: SyncCursor) -> datetime | None:
    return cursor.modified_at and cursor.modified_at - OVERLAP


def _advance(cursor: SyncCursor, page: Iterable[OrderRecord | ProductRecord]) -> None:
    cursor.modified_at = max(filter(None, [cursor.modified_at, *(r.remote_modified_at for r in page)]), default=None)
    cursor.save()
