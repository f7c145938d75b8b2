"""The guests who are the same person as a customer, and whom a legal hold therefore covers too."""

from django.db.models import Q, QuerySet

from customers.models import Customer
from customers.vault.models import VaultEntry
from shop.models import GuestAccess, Order

People = QuerySet[Customer]


def proven_guests(people: People) -> People:
    """Those who opened one of their orders, or an order of no account that has the same contact details."""
    orders = Order.objects.filter(Q(pk__in=_orders(people).values("pk")) | Q(pk__in=unclaimed(people).values("pk")))
    return _guests_among(GuestAccess.objects.filter(order__in=orders).values("customer"), people)


def mentioning_guests(people: People) -> People:
    """Those who typed the e-mail address or phone number of one of their orders. That proves nothing."""
    emails, phones = _contacts(people)
    typed = VaultEntry.objects.filter(Q(contact_index__in=emails) | Q(contact_index__in=phones))
    return _guests_among(typed.values("customer"), people)


def unclaimed(people: People) -> QuerySet[Order]:
    """Orders that belong to no account, and have the e-mail address or phone number of one of theirs."""
    emails, phones = _contacts(people)
    return Order.objects.filter(Q(email_index__in=emails) | Q(phone_index__in=phones), customer=None)


def held() -> set[int]:
    """Everyone whose data must be kept."""
    named = set(Customer.objects.exclude(legal_hold="").values_list("pk", flat=True))
    return named | set(proven_guests(Customer.objects.filter(pk__in=named)).values_list("pk", flat=True))


def is_held(customer_id: int) -> bool:
    found = Customer.objects.filter(pk=customer_id, erasing_since=None).values_list("legal_hold", "is_guest")
    reason, is_guest = found.first() or ("", False)
    return bool(reason) or (is_guest and customer_id in held())


def _orders(people: People) -> QuerySet[Order]:
    opened = GuestAccess.objects.filter(customer__in=people).values("order")
    return Order.objects.filter(Q(customer__in=people) | Q(pk__in=opened))


def _contacts(people: People) -> list[QuerySet[Order, dict[str, str]]]:
    return [_orders(people).exclude(**{index: ""}).values(index) for index in ("email_index", "phone_index")]


def _guests_among(ids: object, people: People) -> People:
    return Customer.objects.filter(pk__in=ids, is_guest=True, erasing_since=None).exclude(pk__in=people.values("pk"))
