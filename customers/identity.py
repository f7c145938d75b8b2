"""Who a customer is, and whether they may still be written about."""

import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from customers import audit, signals
from customers.models import Customer
from jobs.errors import Obsolete


class CustomerGone(Obsolete):
    """The customer is erased, or being erased."""


def enrol(external_id: str, name: str = "") -> Customer:
    customer, _ = Customer.objects.get_or_create(external_id=external_id, defaults={"name": name})
    if customer.erasing_since:
        raise CustomerGone
    if name and name != customer.name:
        customer.name = name
        customer.save(update_fields=["name"])
    return customer


def new_guest() -> Customer:
    return Customer.objects.create(external_id=f"guest-{secrets.token_hex(8)}", is_guest=True)


def lock(customer_id: int) -> Customer:
    """The first step of every transaction that writes about a customer: it queues behind an erasure, then fails."""
    if not (found := _locked(customer_id)):
        raise CustomerGone
    return found[0]


def _locked(customer_id: int) -> QuerySet[Customer]:
    return Customer.objects.select_for_update(no_key=True).filter(pk=customer_id, erasing_since=None)


@transaction.atomic
def switch_memory(customer: Customer, *, on: bool, actor: audit.Actor) -> None:
    if lock(customer.pk).memory_enabled == on:
        return
    customer.memory_enabled = on
    customer.save(update_fields=["memory_enabled"])
    if not on:
        signals.memory_switched_off.send(Customer, customer=customer)
    audit.record("memory.switched_on" if on else "memory.switched_off", actor=actor, customer=customer)


def acknowledge_notice(customer: Customer) -> None:
    customer.notice_seen_at = customer.notice_seen_at or timezone.now()
    customer.save(update_fields=["notice_seen_at"])
