"""Finding orders and customers by an e-mail address or phone number, with nothing decrypted."""

import re

from django.db.models import Q, QuerySet

from customers.vault.contact_indexes import email_index, phone_ending_index, phone_index
from customers.vault.models import VaultEntry
from language.pii.folding import fold
from shop.models import Order

__all__ = ["email_index", "known_by", "orders_matching", "orders_with", "phone_ending_index", "phone_index"]

_LAST_DIGITS = re.compile(r"(?:[0-9]{0,3}\*+)?[0-9]{4,8}")


def orders_with(contact: str) -> QuerySet[Order]:
    """The orders placed with this e-mail address or phone number."""
    indexes = {"email_index": email_index(contact), "phone_index": phone_index(contact)}
    known = {name: index for name, index in indexes.items() if index}
    return Order.objects.filter(Q(**known)) if known else Order.objects.none()


def orders_matching(term: str) -> QuerySet[Order]:
    """By number, e-mail address or phone number."""
    term = term.strip()
    return Order.objects.filter(Q(number=term.removeprefix("#")) | Q(pk__in=orders_with(term).values("pk")))


def known_by(term: str) -> Q:
    """A filter for customers: those who have such an order, or typed this contact in a chat."""
    said = VaultEntry.objects.filter(contact_index__in={email_index(term), phone_index(term)} - {""})
    return Q(pk__in=said.values("customer")) | Q(pk__in=orders_matching(term).values("customer"))


def phone_ends_with(term: str) -> Q:
    """A filter for customers, from 5678 or 138****5678. Only the last four digits are compared."""
    if not _LAST_DIGITS.fullmatch(fold(term).replace(" ", "")):
        return Q(pk__in=[])
    ending = phone_ending_index(term)
    said, ordered = VaultEntry.objects.filter(ending_index=ending), Order.objects.filter(phone_ending_index=ending)
    return Q(pk__in=said.values("customer")) | Q(pk__in=ordered.values("customer"))
