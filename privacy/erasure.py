"""Erasing a person: shut them out at once, then remove, verify and sign off in the background."""

from contextlib import suppress
from functools import partial

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from customers import audit, identity
from customers.models import Customer
from customers.vault import ledger
from jobs.queue import JobTask
from privacy import inventory, process_caches, register, sweeping
from privacy.models import DataRequest, Erasure
from sessions_app import wakeups
from shop import webhooks


class LegalHold(Exception):
    """The customer's data must be kept. `Customer.legal_hold` says why."""


@transaction.atomic
def begin(customer: Customer, *, actor: audit.Actor) -> Erasure:
    """From this commit on, the person's tokens are dead and every write about them fails. Safe to repeat."""
    try:
        customer = identity.lock(customer.pk)
    except identity.CustomerGone:
        if begun := Erasure.objects.filter(customer_number=customer.pk).first():
            return begun
        raise
    if customer.legal_hold:
        raise LegalHold
    receipt = _start(customer, actor=actor)
    webhooks.emit("customer.erased", {"customer_id": customer.external_id, "receipt": str(receipt.pk)})
    # Before the commit: a crash between the two leaves an entry that the next start-up acts on.
    ledger.record(customer.external_id)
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
            _start(identity.lock(pk), actor=None, replayed=True)
    return len(revived)


@shared_task(base=JobTask, name="privacy.erase", max_attempts=12)
def erase(receipt_id: str) -> None:
    """Every step can be repeated, so after a crash it simply starts again."""
    receipt = Erasure.objects.filter(pk=receipt_id, finished_at=None).first()
    if receipt is None:
        return
    sweeping.remove_rows(receipt.customer_number, receipt.session_ids)
    sweeping.drop_hot_copies(receipt.session_ids)
    process_caches.empty_everywhere()
    verified = ["rows", "references", "cache", *(["database_file"] if sweeping.rewrite_database_file() else [])]
    _finish(receipt, verified)


@shared_task(base=JobTask, name="privacy.empty_caches")
def empty_caches(_ref: str) -> None:
    process_caches.empty_everywhere()


def _start(customer: Customer, *, actor: audit.Actor, replayed: bool = False) -> Erasure:
    receipt = Erasure.objects.create(
        customer_number=customer.pk,
        ordered_by=audit.describe(actor),
        replayed=replayed,
        counts=inventory.count(customer.pk),
        session_ids=sweeping.shut_out(customer),
    )
    waiting = customer.data_requests.filter(kind=DataRequest.Kind.ERASURE, outcome=DataRequest.Outcome.OPEN)
    waiting.update(erasure=receipt)
    audit.record("erasure.started", actor=actor, customer=customer, target=receipt, replayed=replayed)
    erase.enqueue(receipt.pk)
    for session_id in customer.sessions.filter(imported=False).values_list("pk", flat=True):
        transaction.on_commit(partial(wakeups.publish, session_id))  # open streams notice, and end
    return receipt


@transaction.atomic
def _finish(receipt: Erasure, verified: list[str]) -> None:
    receipt.finished_at, receipt.verified, receipt.session_ids = timezone.now(), verified, []
    receipt.save()
    for request in receipt.requests.filter(outcome=DataRequest.Outcome.OPEN):
        register.fulfil(request, actor=None)
    audit.record("erasure.finished", customer=receipt.customer_number, target=receipt)
    # A task that was already running can write nothing, but may yet fill a cache with what it had read.
    empty_caches.enqueue(delay=120)
