"""E-mail addresses that the shop gives for its customers. The layer that sends mail keeps them."""

from collections.abc import Iterable
from datetime import datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from customers import identity
from customers.models import Customer

LONGEST = 254

emails_given = Signal()  # addresses: {customer's pk: (address, as of when)}, from_orders. The customers are locked.


def is_usable(address: str) -> bool:
    try:
        validate_email(address)
    except ValidationError:
        return False
    return len(address) <= LONGEST and address.isprintable() and "*" not in address  # exports hide parts with stars


def given_at_sign_in(customer: Customer, address: str) -> None:
    if settings.EMAIL_URL and is_usable(address := address.strip()):
        with transaction.atomic():
            identity.lock(customer.pk)
            emails_given.send(Customer, addresses={customer.pk: (address, timezone.now())}, from_orders=False)


def given_with_orders(orders: Iterable[tuple[int, str, datetime]]) -> None:
    """Each is a locked customer's pk, the order's address, and when it was placed. The newest order counts."""
    if not settings.EMAIL_URL:
        return
    oldest_first = sorted(orders, key=lambda order: order[2])
    if addresses := {pk: (text.strip(), at) for pk, text, at in oldest_first if is_usable(text.strip())}:
        emails_given.send(Customer, addresses=addresses, from_orders=True)
