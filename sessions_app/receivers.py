from typing import Any

from django.dispatch import receiver

from customers.models import Customer
from customers.signals import guest_merged
from sessions_app.models import Message, Session


@receiver(guest_merged)
def carry_chats_over(guest: Customer, customer: Customer, **signal: Any) -> None:
    Session.objects.filter(customer=guest).update(customer=customer)
    Message.objects.filter(customer=guest).update(customer=customer)
