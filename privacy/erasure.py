"""Erasing a person and their linked guests: shut them out at once, then remove, check and sign in the background."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from django.db import transaction
from django.utils import timezone

from customers import audit, identity
from customers.models import Customer
from customers.vault import ledger
from jobs import queue
from privacy import erasure_steps, inventory, linked_guests, process_caches, register
from privacy.models import DataRequest, Erasure
from sessions_app import wakeups
from sessions_app.models import Session
from shop import identities, webhooks

ERASE, WIPE, EMPTY_CACHES = "privacy.erase", "privacy.erase_unused_bytes", "privacy.empty_caches"


class LegalHold(Exception):
    """Somebody's data must be kept. The text says whose, and why."""


@transaction.atomic
def begin(customer: Customer, *, actor: audit.Actor, guests: Collection[Customer] | None = None) -> Erasure:
    """From this commit on, the person's tokens are dead and every write about them fails. Safe to repeat.

    `guests` are the linked guests who go too: by default, all who proved one of the person's orders.
    """
    guests = linked_guests.chosen(customer) if guests is None else guests
    locked = {}
    for pk in sorted({customer.pk, *(guest.pk for guest in guests)}):
        with suppress(identity.CustomerGone):
            locked[pk] = identity.lock(pk)
    if customer.pk not in locked:
        if begun := Erasure.objects.filter(customer_number=customer.pk).first():
            return begun
        raise identity.CustomerGone
    people = [locked.pop(customer.pk), *locked.values()]
    for person in people:
        if identities.is_held(person.pk):
            raise LegalHold(f"{person.external_id}: {person.legal_hold or 'linked to somebody who is held'}")
    receipt = _start(people, actor=actor)
    webhooks.emit("customer.erased", {"customer_id": customer.external_id, "receipt": str(receipt.pk)})
    # Before the commit: a crash between the two leaves entries that the next start-up acts on.
    for person in people:
        ledger.record(person.external_id)
    return receipt


def replay_ledger() -> int:
    """Erase again everyone whom a restored backup has brought back, and return how many they were.

    Someone who returned of their own accord after their erasure is a new customer, and stays.
    """
    latest = max(ledger.entries().values(), default=None)
    if latest is None:
        return 0
    known = Customer.objects.filter(created_at__lte=latest, erasing_since=None)
    revived = [
        pk
        for pk, external_id, created_at in known.values_list("pk", "external_id", "created_at").iterator()
        if (erased_at := ledger.erased_at(external_id)) and created_at <= erased_at
    ]
    for pk in revived:
        with suppress(identity.CustomerGone), transaction.atomic():  # another process may be replaying too
            _start([identity.lock(pk)], actor=None, replayed=True)
    return len(revived)


def remove(receipt_id: str) -> None:
    """Every step can be repeated, so after a crash it simply starts again."""
    receipt = Erasure.objects.filter(pk=receipt_id, finished_at=None).first()
    if receipt is None:
        return
    erasure_steps.remove_rows([receipt.customer_number, *receipt.guest_numbers], receipt.session_ids)
    erasure_steps.drop_hot_copies(receipt.session_ids)
    process_caches.empty_everywhere()
    with transaction.atomic():
        Erasure.objects.filter(pk=receipt.pk).update(verified=["rows", "references", "cache"], session_ids=[])
        queue.enqueue(WIPE)


def wipe_and_sign() -> None:
    """One pass over the database file serves every erasure whose rows were gone when it began."""
    waiting = [receipt for receipt in Erasure.objects.filter(finished_at=None) if receipt.verified]
    wiped = bool(waiting) and erasure_steps.wipe_database_file()
    for receipt in waiting:
        _sign(receipt, [*receipt.verified, *["database_file"] * wiped])


def _start(people: list[Customer], *, actor: audit.Actor, replayed: bool = False) -> Erasure:
    """The first of `people` is the customer, and the rest are their guests."""
    customer, ids = people[0], [person.pk for person in people]
    left_out = [link for link in linked_guests.of(customer) if link.guest.pk not in ids]
    receipt = Erasure.objects.create(
        customer_number=customer.pk,
        guest_numbers=ids[1:],
        ordered_by=audit.describe(actor),
        replayed=replayed,
        counts=inventory.count(*ids),
        left_out={
            "proven_guests": sum(link.proven for link in left_out),
            "mentioning_guests": sum(not link.proven for link in left_out),
            "unclaimed_orders": identities.unclaimed(Customer.objects.filter(pk=customer.pk)).count(),
        },
        session_ids=[session_id for person in people for session_id in erasure_steps.shut_out(person)],
    )
    DataRequest.objects.filter(customer__in=ids, outcome=DataRequest.Outcome.OPEN).update(erasure=receipt)
    audit.record("erasure.started", actor=actor, customer=customer, target=receipt, guests=len(ids) - 1)
    queue.enqueue(ERASE, receipt.pk)
    for session_id in Session.objects.filter(customer__in=ids, imported=False).values_list("pk", flat=True):
        transaction.on_commit(partial(wakeups.publish, session_id))  # open streams notice, and end
    return receipt


@transaction.atomic
def _sign(receipt: Erasure, verified: list[str]) -> None:
    receipt.finished_at, receipt.verified = timezone.now(), verified
    receipt.save()
    for request in receipt.requests.filter(outcome=DataRequest.Outcome.OPEN):
        asked_for_this = request.kind == DataRequest.Kind.ERASURE
        request.outcome = DataRequest.Outcome.FULFILLED if asked_for_this else DataRequest.Outcome.ERASED
        register.save(request, actor=None)
    audit.record("erasure.finished", customer=receipt.customer_number, target=receipt)
    # A task that was already running can write nothing, but may yet fill a cache with what it had read.
    queue.enqueue(EMPTY_CACHES, delay=120)
