from typing import Any

from django.dispatch import receiver

from customers.models import Customer
from customers.signals import guest_merged
from shop.models import ConfirmedChange, Ticket


@receiver(guest_merged)
def adopt_tickets(guest: Customer, customer: Customer, **_: Any) -> None:
    """The guest's tickets follow them. The orders they unlocked do not: only the shop says whose an order is."""
    Ticket.objects.filter(customer=guest).update(customer=customer)
    taken = ConfirmedChange.objects.filter(customer=customer).values("key")
    ConfirmedChange.objects.filter(customer=guest).exclude(key__in=taken).update(customer=customer)
