from collections.abc import Iterator
from contextlib import contextmanager

from celery import shared_task

from jobs.errors import Permanent
from jobs.queue import JobTask, PeriodicTask
from shop import approvals, changes, sync, webhooks
from shop.backends import ATTEMPTS_IN_A_DAY, ShopRefused, backend, is_live
from shop.catalogue import vectors
from shop.models import ConfirmedChange, Ticket, WebhookDelivery


@shared_task(base=JobTask, name="shop.settle_change", max_attempts=ATTEMPTS_IN_A_DAY)
def settle_change(ref: str) -> None:
    if confirmed := ConfirmedChange.objects.filter(pk=ref, finished=False).first():
        changes.settle(confirmed)


@shared_task(base=JobTask, name="shop.fulfil_ticket", max_attempts=ATTEMPTS_IN_A_DAY)
def fulfil_ticket(ref: str) -> None:
    approved = Ticket.objects.filter(pk=ref, status=Ticket.Status.APPROVED)
    ticket = approved.exclude(fulfilment__in=[Ticket.Fulfilment.SENT, Ticket.Fulfilment.DONE_BY_HAND]).first()
    if ticket and ticket.order:
        with _parking_refusals():
            approvals.fulfil(ticket, ticket.order)


@shared_task(base=JobTask, name="shop.note_address", max_attempts=ATTEMPTS_IN_A_DAY)
def note_address(ref: str) -> None:
    """Whoever packs the order may never open Regulars."""
    ticket = Ticket.objects.filter(pk=ref, status=Ticket.Status.OPEN).first()
    if ticket and ticket.order and (address := approvals.new_address(ticket)):
        text = f"The customer asks for delivery to: {address}. See Regulars ticket {ticket.pk} before shipping."
        with _parking_refusals():
            backend().add_note(ticket.order, text)


@shared_task(base=JobTask, name="shop.deliver_webhook", max_attempts=ATTEMPTS_IN_A_DAY)
def deliver_webhook(ref: str) -> None:
    if delivery := WebhookDelivery.objects.filter(pk=ref).first():
        webhooks.deliver(delivery)


@shared_task(base=JobTask, name="shop.sync_orders")
def sync_orders(_ref: str) -> None:
    with _parking_refusals():
        list(sync.pull())


@shared_task(base=JobTask, name="shop.sync_products")
def sync_products(ref: str) -> None:
    """One product, or with no `ref` all that have changed."""
    with _parking_refusals():
        if ref:
            sync.pull_product(ref)
        else:
            list(sync.pull_products())


@shared_task(base=JobTask, name="shop.embed_products")
def embed_products(_ref: str) -> None:
    if vectors.embed_some():
        embed_products.enqueue()


@shared_task(base=PeriodicTask, name="shop.sync.schedule")
def schedule() -> None:
    if is_live():
        sync_orders.enqueue()
        sync_products.enqueue()
    if vectors.unembedded().exists():  # After a change of model, or a spell without one.
        embed_products.enqueue()


@contextmanager
def _parking_refusals() -> Iterator[None]:
    try:
        yield
    except ShopRefused as refusal:
        raise Permanent(str(refusal)) from refusal
