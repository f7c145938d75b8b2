"""The door: every text passes through `mask` before it is stored, searched for or sent to a model."""

import re

from django.db.models import Q

from customers.models import Customer
from customers.vault import references
from language import pii
from language.pii.folding import fold
from shop.models import Order


def mask(customer: Customer, text: str, *, store: bool = True, from_shop: bool = False) -> str:
    """Replace personal data by references, and put the values in the vault unless `store` is false.

    Cards, passwords and codes are dropped, unless the text is `from_shop`: a pickup code has to reach the customer.
    """
    spans = pii.find(text)
    if spans and (keep := _order_numbers(customer, fold(text), spans)):
        spans = pii.find(text, keep)
    refer = references.store if store else references.reference_to
    pieces, position = [], 0
    for span in spans:
        dropped = span.kind in pii.DROPPED and not from_shop
        mark = f"[{span.kind}]" if dropped else refer(customer, span.kind, text[span.start : span.end])
        pieces += [text[position : span.start], mark]
        position = span.end
    return "".join([*pieces, text[position:]])


def _order_numbers(customer: Customer, text: str, suspects: list[pii.Span]) -> set[str]:
    """The customer's order and tracking numbers in the text. A guest has none yet, so any order counts."""
    theirs = Q(customer=customer)
    if customer.is_guest:
        written = {text[span.start : span.end] for span in suspects}
        theirs |= Q(number__in=written | set(map(_compact, written)))
    pairs = Order.objects.filter(theirs).values_list("number", "tracking_number")
    compact = _compact(text)
    return {number for pair in pairs for number in pair if number and _compact(number) in compact}


def _compact(text: str) -> str:
    return re.sub(r"[ -]", "", text).upper()
