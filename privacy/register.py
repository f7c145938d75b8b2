"""The register of privacy requests, and legal holds."""

from django.db import transaction
from django.utils import timezone

from customers import audit, identity
from customers.models import Customer
from language import pii
from privacy.models import DataRequest
from shop.masking import mask


@transaction.atomic
def receive(customer: Customer, kind: DataRequest.Kind, *, identity_check: str, actor: audit.Actor) -> DataRequest:
    """The customer's open request of this kind, entered now if there is none: asking twice moves no due date."""
    identity.lock(customer.pk)
    waiting = DataRequest.objects.filter(customer=customer, kind=kind, outcome=DataRequest.Outcome.OPEN)
    request = waiting.order_by("pk").first() or DataRequest(customer=customer, kind=kind)
    if request.identity_check != identity_check:
        request.identity_check = identity_check
        save(request, actor=actor)
    return request


@transaction.atomic
def save(request: DataRequest, *, actor: audit.Actor) -> None:
    customer = request.customer and identity.lock(request.customer.pk)
    request.note, request.refusal_reason = _mask(customer, request.note), _mask(customer, request.refusal_reason)
    action = "request.updated" if request.pk else "request.received"
    if request.outcome != DataRequest.Outcome.OPEN and not request.closed_at:
        request.closed_at = timezone.now()
        action = f"request.{request.outcome}"
    request.save()
    audit.record(action, actor=actor, customer=customer, target=request, kind=request.kind)
    if customer and action == "request.fulfilled" and request.kind == DataRequest.Kind.OBJECTION:
        identity.switch_memory(customer, on=False, actor=actor)


def fulfil(request: DataRequest, *, actor: audit.Actor) -> None:
    request.outcome = DataRequest.Outcome.FULFILLED
    save(request, actor=actor)


@transaction.atomic
def set_hold(customer: Customer, reason: str, *, actor: audit.Actor) -> None:
    """While there is a reason, neither erasure nor retention touches the customer's data."""
    identity.lock(customer.pk)
    customer.legal_hold = _mask(None, reason)[:300]
    customer.save(update_fields=["legal_hold"])
    audit.record("hold.placed" if reason else "hold.lifted", actor=actor, customer=customer)


def _mask(customer: Customer | None, text: str) -> str:
    """With nobody's vault to put them in, personal values are dropped."""
    if customer:
        return mask(customer, text)
    for span in reversed(pii.find(text)):
        text = f"{text[: span.start]}[{span.kind}]{text[span.end :]}"
    return text
