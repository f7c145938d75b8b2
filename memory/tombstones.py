"""When each key was forgotten, so that an older message that is imported later cannot bring it back."""

from datetime import datetime

from django.utils import timezone

from customers.vault.crypto import keyed_hash
from memory.models import MemoryProgress

EVERYTHING = "*"


def record(customer_id: int, key: str) -> None:
    """The caller holds the customer's lock."""
    progress, _ = MemoryProgress.objects.get_or_create(customer_id=customer_id)
    progress.forgotten[_digest(customer_id, key)] = timezone.now().isoformat()
    progress.save(update_fields=["forgotten"])


def forgotten_at(customer_id: int, key: str) -> datetime | None:
    forgotten = MemoryProgress.objects.filter(pk=customer_id).values_list("forgotten", flat=True).first()
    moment = forgotten and forgotten.get(_digest(customer_id, key))
    return datetime.fromisoformat(moment) if moment else None


def exist(customer_id: int) -> bool:
    return bool(MemoryProgress.objects.filter(pk=customer_id).values_list("forgotten", flat=True).first())


def _digest(customer_id: int, key: str) -> str:
    """A key can spell its value, as `self.avoids.latex` does."""
    return keyed_hash("forgotten", str(customer_id), key)
