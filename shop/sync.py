"""Keep the local orders up to date with a live back end."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings

from shop import orders
from shop.backends import backend, backend_path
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
