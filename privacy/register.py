"""The register of privacy requests."""

from django.db import transaction
from django.utils import timezone

from customers import audit, identity
from customers.models import Customer
from language import pii
from privacy.models import DataRequest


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
    request.note, request.refusal_reason = _without_secrets(request.note), _without_secrets(request.refusal_reason)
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


def _without_secrets(text: str) -> str:
    """The field is encrypted, so contact details may stay. Cards and passwords are never kept."""
    return pii.replace(text, [span for span in pii.find(text) if span.kind in pii.DROPPED], {})
