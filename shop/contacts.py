"""Keyed hashes of an order's e-mail address and phone number, the same however they were typed."""

from django.db.models import Q, QuerySet

from customers.vault.crypto import blind_index, canonical, keyed_hash
from customers.vault.models import VaultEntry
from shop.models import Order

# The last nine digits are the same with and without any country's code. That is too loose for the vault, which must
# never take one number for another, but a guest has to know the order number as well.
PHONE_DIGITS = 9
SHORTEST_PHONE = 7


def email_index(text: str) -> str:
    email = canonical("EMAIL", text)
    return keyed_hash("order-email", email) if "@" in email else ""


def phone_index(text: str) -> str:
    digits = canonical("PHONE", text)
    if len(digits) < SHORTEST_PHONE or "@" in text or "*" in text:
        return ""
    return keyed_hash("order-phone", digits[-PHONE_DIGITS:])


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
    """A filter for customers: those who have such an order, or typed this contact in a chat. Nothing is decrypted."""
    said = VaultEntry.objects.filter(digest=blind_index("EMAIL" if "@" in term else "PHONE", term))
    return Q(pk__in=said.values("customer")) | Q(pk__in=orders_matching(term).values("customer"))
