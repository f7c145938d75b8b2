"""How other processes learn that what is remembered about a customer has changed."""

import uuid

from memory import signals
from memory.models import MemoryProgress


def announce(customer_id: int) -> None:
    """Call it inside the transaction that made the change."""
    MemoryProgress.objects.bulk_create(
        [MemoryProgress(customer_id=customer_id, revision=uuid.uuid4())],
        update_conflicts=True,
        unique_fields=["customer"],
        update_fields=["revision"],
    )
    signals.memory_changed.send(MemoryProgress, customer_id=customer_id)


def revision(customer_id: int) -> uuid.UUID | None:
    return MemoryProgress.objects.filter(pk=customer_id).values_list("revision", flat=True).first()
