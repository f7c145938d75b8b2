"""The guests who may be the same person as a customer, for an officer to include or to leave out."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max

from customers.models import Customer
from shop import identities
from shop.models import GuestAccess


@dataclass(frozen=True)
class Link:
    guest: Customer
    proven: bool  # else they only typed the person's e-mail address or phone number
    held: bool
    orders: list[str]
    chats: int
    last_chat_at: datetime | None


class NotLinked(Exception):
    """Its text is the id that is no linked guest's."""


def of(customer: Customer) -> list[Link]:
    """The proven ones first."""
    person = Customer.objects.filter(pk=customer.pk)
    proven = set(identities.proven_guests(person).values_list("pk", flat=True))
    ids = proven | set(identities.mentioning_guests(person).values_list("pk", flat=True))
    held = identities.held()
    opened = list(GuestAccess.objects.filter(customer__in=proven).values_list("customer", "order__number"))
    guests = Customer.objects.filter(pk__in=ids).annotate(chats=Count("sessions"), last=Max("sessions__last_active_at"))
    links = [
        Link(
            guest=guest,
            proven=guest.pk in proven,
            held=guest.pk in held,
            orders=[number for pk, number in opened if pk == guest.pk],
            chats=guest.chats,
            last_chat_at=guest.last,
        )
        for guest in guests
    ]
    return sorted(links, key=lambda link: (not link.proven, link.guest.pk))


def chosen(customer: Customer, *, include: Collection[str] = (), leave_out: Collection[str] = ()) -> list[Customer]:
    """The proven guests, unless their ids say otherwise. A mistyped id must not erase the guest it meant to spare."""
    links = {link.guest.external_id: link for link in of(customer)}
    if unknown := sorted({*include, *leave_out} - set(links)):
        raise NotLinked(unknown[0])
    return [link.guest for name, link in links.items() if (link.proven or name in include) and name not in leave_out]
