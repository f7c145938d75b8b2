"""Legal holds. Erasure and retention stand back, and whatever else deletes a memory leaves a copy for compliance."""

from django.db import transaction
from django.db.models import Model

from customers import audit, identity
from customers.holdings import registry
from customers.models import Customer
from language import pii
from privacy.export.collecting import fields_of
from privacy.models import HeldRecord
from shop import identities


@transaction.atomic
def place(customer: Customer, reason: str, *, actor: audit.Actor) -> None:
    """The reason is shown to support staff too, so personal values are dropped from it."""
    _set(customer, pii.replace(reason, pii.find(reason), {})[:300])
    audit.record("hold.placed", actor=actor, customer=customer)


@transaction.atomic
def lift(customer: Customer, *, actor: audit.Actor) -> None:
    _set(customer, "")
    audit.record("hold.lifted", actor=actor, customer=customer, copies_deleted=drop_needless_copies())


def drop_needless_copies() -> int:
    return HeldRecord.objects.exclude(customer__in=identities.held()).delete()[0]


def keep_copy(row: Model) -> None:
    """Of a row that is about to be deleted, if it is held. Nothing but an export ever reads the copy."""
    holding = registry.holdings[row._meta.concrete_model or type(row)]
    stored = holding.model._base_manager.filter(pk=row.pk)
    customer_id = getattr(row, "customer_id", None) or stored.values_list(holding.via, flat=True).first()
    if customer_id and identities.is_held(customer_id):
        for record in stored.values(*(field.attname for field in fields_of(holding))):
            HeldRecord.objects.create(customer_id=customer_id, table=holding.label, record=record)


def _set(customer: Customer, reason: str) -> None:
    identity.lock(customer.pk)
    customer.legal_hold = reason
    customer.save(update_fields=["legal_hold"])
