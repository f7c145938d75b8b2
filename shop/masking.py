"""Every text passes through `mask` before it is stored, searched for or sent to a model."""

from functools import partial

from django.db.models import Func, Q, Value
from django.db.models.functions import Replace, Upper

from customers.models import Customer
from customers.vault import contact_indexes, crypto, references
from language import pii
from language.pii import Kind
from shop.models import GuestAccess, Order

RECENT_ORDERS = 50


def mask(customer: Customer, text: str, *, store: bool = True, from_shop: bool = False) -> str:
    """Replace personal data by references, and put the values in the vault unless `store` is false.

    Cards, passwords and codes are dropped, unless the text is `from_shop`: a pickup code has to reach the customer.
    """
    spans = pii.find(text)
    if (suspects := pii.numbers_in(text, spans)) and (keep := _order_numbers(customer, suspects)):
        spans = pii.find(text, keep)
    kept = [span for span in spans if from_shop or span.kind not in pii.DROPPED]
    values = [(span.kind, text[span.start : span.end]) for span in kept]
    if not values:
        marks = []
    elif store:
        marks = references.store_many(customer, values, shops_own=partial(_not_theirs, customer) if from_shop else None)
    else:
        marks = references.references_to(customer, values)
    return pii.replace(text, spans, dict(zip(kept, marks, strict=True)))


def _order_numbers(customer: Customer, suspects: set[str]) -> set[str]:
    """Those that are the customer's order or tracking numbers. A guest has yet to prove one, so any order counts."""
    compact = set(map(pii.compact, suspects))
    orders = Order.objects.order_by().annotate(
        bare_number=_compact("number"), bare_tracking=_compact("tracking_number")
    )
    numbers = orders.values_list("bare_number", "bare_tracking")
    found = numbers.filter(_theirs(customer), Q(bare_number__in=compact) | Q(bare_tracking__in=compact))
    if customer.is_guest:
        found = found.union(numbers.filter(number__in=suspects | compact))  # an OR would scan every order
    return {number for pair in found for number in pair}


def _compact(column: str) -> Func:
    """`pii.compact`, in the database."""
    return Upper(Replace(Replace(column, Value(" ")), Value("-")))


def _theirs(customer: Customer) -> Q:
    opened = GuestAccess.objects.filter(customer=customer).values("order")
    return Q(pk__in=opened) if customer.is_guest else Q(customer=customer)


def _not_theirs(customer: Customer, values: list[references.Value]) -> set[references.Value]:
    """The contact details in the shop's text that none of the customer's recent orders has."""
    contacts = [(kind, value) for kind, value in values if kind in (Kind.PHONE, Kind.EMAIL, Kind.ADDRESS)]
    if not contacts:
        return set()
    recent = Order.objects.filter(_theirs(customer)).values_list("address", "email_index", "phone_index")
    orders = list(recent[:RECENT_ORDERS])
    indexes = {index for _, *both in orders for index in both if index}
    addresses = [crypto.canonical(Kind.ADDRESS, address) for address, *_ in orders if address]

    def is_theirs(kind: Kind, value: str) -> bool:
        spelled = crypto.canonical(kind, value)
        # An order's address often ends with the recipient's phone number.
        in_an_address = any(spelled in address or address in spelled for address in addresses)
        return in_an_address or contact_indexes.of(kind, value)["contact_index"] in indexes

    return {contact for contact in contacts if not is_theirs(*contact)}
