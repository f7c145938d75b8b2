from typing import Any

from django.db.models import Exists, OuterRef
from django.dispatch import receiver

from customers.models import Customer
from customers.signals import guest_merged
from customers.vault.models import VaultEntry


@receiver(guest_merged)
def move_entries(guest: Customer, customer: Customer, **_: Any) -> None:
    """The guest's messages keep their references, so a value that both have typed now has two."""
    taken = VaultEntry.objects.filter(customer=customer, kind=OuterRef("kind"), code=OuterRef("code"))
    VaultEntry.objects.filter(~Exists(taken), customer=guest).update(customer=customer)
