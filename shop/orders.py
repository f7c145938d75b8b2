"""Read a customer's orders, and store the orders that the shop sends."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from customers import emails
from customers.models import Customer
from customers.vault import ledger, references
from customers.vault.crypto import keyed_hash
from language import pii
from shop import contacts, items
from shop.backends import backend
from shop.models import GuestAccess, Order, Ticket
from shop.records import OrderRecord

BATCH = 500
FIELDS = [field.attname for field in Order._meta.fields if field.name not in ("id", "number")]
ANONYMOUS: dict[str, Any] = {
    "anonymised": True,
    "customer": None,
    "address": "",
    "email_index": "",
    "phone_index": "",
    "phone_ending_index": "",
    "tracking_number": "",
    "events": [],
    "superseded": {},
}


def readable_by(customer: Customer) -> QuerySet[Order]:
    if not customer.is_guest:
        return Order.objects.filter(customer=customer.pk)
    unlocked = GuestAccess.objects.filter(customer=customer.pk).values("order")
    return Order.objects.filter(pk__in=unlocked, anonymised=False)


def fresh(order: Order) -> Order:
    """The order as the shop has it now. Raises `ShopUnavailable`. Call it outside any transaction."""
    if record := backend().fetch(order):
        with transaction.atomic():
            _store([record], current=True)
    return Order.objects.get(pk=order.pk)


def upsert(records: Iterable[OrderRecord]) -> Counter[str]:
    """Insert or update, a batch to a transaction. Counts "created", "updated", "unchanged" and "unclaimed"."""
    counts: Counter[str] = Counter()
    remaining = iter(records)
    while batch := list(islice(remaining, BATCH)):
        with transaction.atomic():
            counts += _store(batch)
    return counts


def anonymise(order: Order) -> None:
    """Strip, without saving, all that could point to the buyer. No later import puts it back."""
    for name, value in ANONYMOUS.items():
        setattr(order, name, copy(value))
    order.items = without_options(order.items)


def obscured(scan: str) -> str:
    """A carrier's scan as staff see it."""
    for span in reversed(pii.find(scan)):
        scan = scan[: span.start] + references.obscure(span.kind, scan[span.start : span.end]) + scan[span.end :]
    return scan


def without_options(bought: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{**item, "options": {}} for item in bought]


def change_here(order: Order, **values: str) -> None:
    """Save a change made in Regulars, which then stands until the shop says something new about that field."""
    for name, value in values.items():
        order.superseded.setdefault(name, []).append(_fingerprint(getattr(order, name)))
        setattr(order, name, value)
    order.save(update_fields=[*values, "superseded"])


def _fingerprint(value: str) -> str:
    return keyed_hash("order-field", value)


def _store(batch: Sequence[OrderRecord], *, current: bool = False) -> Counter[str]:
    """`current` says that the records were read a moment ago, so that they overrule changes made here."""
    buyers = _buyers([record for record in batch if record.customer_id and not _predates_erasure(record)])
    numbers = {record.number for record in batch}
    orders = {order.number: order for order in Order.objects.select_for_update().filter(number__in=numbers)}
    before = {number: _values(order) for number, order in orders.items()}
    with_tickets = set(Ticket.objects.filter(order__in=orders.values()).values_list("order", flat=True))
    for record in batch:
        order = orders.setdefault(record.number, Order(number=record.number))
        if current:
            order.superseded = {}
        _merge(order, record, buyers.get(record.customer_id), has_tickets=order.pk in with_tickets)
    changed = [order for number, order in orders.items() if _values(order) != before.get(number)]
    Order.objects.bulk_create(changed, update_conflicts=True, unique_fields=["number"], update_fields=FIELDS)
    owners = ((orders[record.number].customer_id, record) for record in batch if record.customer_id)
    emails.given_with_orders((owner, record.email, record.placed_at) for owner, record in owners if owner)
    created = len(orders) - len(before)
    return Counter(
        created=created,
        updated=len(changed) - created,
        unchanged=len(orders) - len(changed),
        unclaimed=sum(order.customer_id is None for order in orders.values()),
    )


def _values(order: Order) -> list[Any]:
    return [getattr(order, name) for name in FIELDS]


def _buyers(records: Sequence[OrderRecord]) -> dict[str, int]:
    """Lock these orders' customers, enrolling new ones. A name from an order never replaces one that is known."""
    ids = {record.customer_id for record in records}
    names = {record.customer_id: record.customer_name for record in records if record.customer_name}
    known = Customer.objects.select_for_update(no_key=True).filter(external_id__in=ids).order_by("pk")
    new = ids - set(known.values_list("external_id", flat=True))
    Customer.objects.bulk_create(
        [Customer(external_id=each, name=names.get(each, "")) for each in sorted(new)], ignore_conflicts=True
    )
    buyers = list(known.filter(erasing_since=None))
    nameless = [buyer for buyer in buyers if not buyer.name and buyer.external_id in names]
    for buyer in nameless:
        buyer.name = names[buyer.external_id]
    Customer.objects.bulk_update(nameless, ["name"])
    return {buyer.external_id: buyer.pk for buyer in buyers}


def _merge(order: Order, record: OrderRecord, buyer: int | None, *, has_tickets: bool) -> None:
    if order.remote_modified_at and record.remote_modified_at and record.remote_modified_at < order.remote_modified_at:
        return  # Webhooks arrive in any order.
    order.placed_at, order.currency, order.total = record.placed_at, record.currency, record.total
    if record.repaid is not None:
        order.repaid = record.repaid
    if record.items:
        order.items = items.in_place(order.items, [item.as_json() for item in record.items], keep_gaps=has_tickets)
    said = {
        "customer_id": buyer,
        "status": _unless_superseded(order, "status", record.status),
        "address": _unless_superseded(order, "address", record.address),
        "delivered_at": record.delivered_at,
        "carrier": record.carrier,
        "tracking_number": record.tracking_number,
        "email_index": contacts.email_index(record.email),
        "phone_index": contacts.phone_index(record.phone),
        "phone_ending_index": contacts.phone_ending_index(record.phone),
        "estimated_delivery": record.estimated_delivery,
        "events": [event.as_json() for event in sorted(record.events, key=lambda event: event.at)],
        "address_needs_staff": record.address_needs_staff,
        "remote_id": record.remote_id,
        "remote_modified_at": record.remote_modified_at,
    }
    for name, value in said.items():
        if value:
            setattr(order, name, value)
    if order.anonymised or (record.customer_id and (buyer is None or _predates_erasure(record))):
        anonymise(order)


def _predates_erasure(record: OrderRecord) -> bool:
    """Someone who was erased may come back and buy again, but their earlier orders stay anonymous."""
    erased_at = ledger.erased_at(record.customer_id)
    return erased_at is not None and record.placed_at <= erased_at


def _unless_superseded(order: Order, name: str, value: str) -> str:
    if not value or name not in order.superseded:
        return value
    if value != getattr(order, name) and _fingerprint(value) in order.superseded[name]:
        return ""
    order.superseded = {key: old for key, old in order.superseded.items() if key != name}
    return value
