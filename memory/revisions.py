"""How other processes learn that what is remembered about a customer has changed."""

import uuid

from jobs.queue import enqueue
from memory.models import MemoryProgress


def announce(customer_id: int) -> None:
    """Call it inside the transaction that made the change. What has changed is then embedded."""
    advance(customer_id)
    enqueue("recall.index", customer_id, customer_id=customer_id)


def advance(customer_id: int) -> None:
    MemoryProgress.objects.bulk_create(
        [MemoryProgress(customer_id=customer_id, revision=uuid.uuid4())],
        update_conflicts=True,
        unique_fields=["customer"],
        update_fields=["revision"],
    )
