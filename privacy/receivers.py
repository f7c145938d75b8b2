from typing import Any

from celery.signals import task_prerun
from django.core.signals import request_started
from django.dispatch import receiver

from customers.models import Customer
from customers.signals import guest_merged
from privacy import process_caches
from privacy.models import DataRequest


@receiver(request_started)
@task_prerun.connect
def watch_for_erasures(**_: Any) -> None:
    process_caches.watch()


@receiver(guest_merged)
def carry_duties_over(guest: Customer, customer: Customer, **_: Any) -> None:
    """A request or a hold concerns the guest's data, and follows it."""
    DataRequest.objects.filter(customer=guest).update(customer=customer)
    if guest.legal_hold:
        Customer.objects.filter(pk=customer.pk, legal_hold="").update(legal_hold=guest.legal_hold)
