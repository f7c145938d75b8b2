"""Settles the values that wait: staff decide any of them, and the customer those that we asked about."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from customers import audit, identity
from customers.audit import Actor
from memory import editing, store
from memory.models import Evidence, MemoryCandidate, PastValue, UserMemory


@transaction.atomic
def accept(candidate: MemoryCandidate, actor: Actor, *, value: str | None = None) -> UserMemory | None:
    said = _claim(candidate, "memory.accepted", actor)
    if value is not None and value != said.value and not said.withdraws:
        editing.reword(said, value)
    said.stated_at = max(said.stated_at, said.memory.confirmed_at) if said.memory else said.stated_at
    said.valid_from = min(said.valid_from, timezone.now())
    said.confidence = 1.0 if editing.is_staff(actor) else max(said.confidence, 0.9)
    MemoryCandidate.objects.filter(pk=said.pk).delete()
    if said.memory and (said.withdraws or said.memory.key != said.key):
        store.retire(said.memory, PastValue.Reason.WITHDRAWN, said.stated_at)
    memory = None if said.withdraws else store.write(said, verified=editing.is_staff(actor))
    editing.publish(said.customer_id)
    return memory


@transaction.atomic
def reject(candidate: MemoryCandidate, actor: Actor) -> None:
    """A value that staff rejected is barred for good. A customer who says no may say it again another day."""
    said = _claim(candidate, "memory.rejected", actor)
    store.cite(said, Evidence.State.UNUSED)
    if editing.is_staff(actor):
        said.rejected = True
        said.save(update_fields=["rejected"])
    else:
        said.delete()
    editing.publish(said.customer_id)


def _claim(candidate: MemoryCandidate, action: str, actor: Actor) -> MemoryCandidate:
    identity.lock(candidate.customer_id)
    if (said := MemoryCandidate.objects.filter(pk=candidate.pk, rejected=False).first()) is None:
        raise editing.Refused(_("This has already been settled."))
    audit.record(action, actor=actor, customer=said.customer_id, target=said, reason=said.reason)
    return said
