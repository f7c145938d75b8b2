"""A guest may read one order after giving its number and its e-mail address or phone number."""

from django.db import transaction

from customers import audit, identity, limits
from customers.models import Customer
from customers.vault import references
from shop import contacts
from shop.models import ConfirmedChange, GuestAccess, Order, Ticket
from shop.records import order_number

ATTEMPTS_PER_GUEST = 5
# A new guest costs nothing to make, so attempts on one order are limited too.
ATTEMPTS_PER_ORDER = 10
HOUR = 3600


class TooManyAttempts(Exception):
    pass


def unlock(guest: Customer, number: str, contact: str) -> Order | None:
    """`contact` may be masked text. A wrong contact and an unknown order look the same."""
    number = order_number(number)
    if not (
        limits.allow(f"unlock:guest:{guest.pk}", ATTEMPTS_PER_GUEST, HOUR)
        and limits.allow(f"unlock:order:{number}", ATTEMPTS_PER_ORDER, HOUR)
    ):
        raise TooManyAttempts
    order = contacts.orders_with(references.restore(guest, contact)).filter(number=number).first()
    if order:
        with transaction.atomic():
            identity.lock(guest.pk)
            GuestAccess.objects.get_or_create(customer=guest, order=order)
            audit.record("order.unlocked", actor=guest, customer=guest, target=order)
    return order


def carry_over(guest: Customer, customer: Customer) -> None:
    """A guest's tickets follow them when they sign in. Unlocked orders do not: only the shop says whose an order is."""
    Ticket.objects.filter(customer=guest).update(customer=customer)
    taken = ConfirmedChange.objects.filter(customer=customer).values("key")
    ConfirmedChange.objects.filter(customer=guest).exclude(key__in=taken).update(customer=customer)
