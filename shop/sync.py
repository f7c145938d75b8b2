"""Keep the local orders up to date with a live back end."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from celery import shared_task
from django.conf import settings

from jobs.errors import Permanent
from jobs.queue import JobTask, PeriodicTask
from shop import orders
from shop.backends import ShopRefused, backend, backend_path, is_live
from shop.models import SyncCursor

# An order can be saved a moment after the time that it is stamped with.
OVERLAP = timedelta(minutes=1)


def pull(*, everything: bool = False) -> Iterator[Counter[str]]:
    """Stores a page at a time and yields its counts. After a failure, the next run carries on from the last page."""
    cursor, _ = SyncCursor.objects.get_or_create(source=f"{backend_path()} {settings.WOOCOMMERCE_URL}")
    since = None if everything or cursor.modified_at is None else cursor.modified_at - OVERLAP
    for page in backend().changed_since(since):
        counts = orders.upsert(page)
        cursor.modified_at = max(
            filter(None, [cursor.modified_at, *(r.remote_modified_at for r in page)]), default=None
        )
        cursor.save()
        yield counts


@shared_task(base=JobTask, name="shop.sync_orders")
def catch_up(_ref: str) -> None:
    try:
        for _ in pull():
            pass
    except ShopRefused as refusal:
        raise Permanent(str(refusal)) from refusal


@shared_task(base=PeriodicTask)
def schedule() -> None:
    if is_live():
        catch_up.enqueue()
