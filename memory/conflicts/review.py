"""Settles the values that wait: staff decide any of them, and the customer those that we asked about."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from customers import audit, identity
from customers.audit import Actor
from memory import editing, store
from memory.models import Evidence, MemoryCandidate, PastValue, UserMemory

Reason = MemoryCandidate.Reason


def accept(candidate: MemoryCandidate, actor: Actor, *, value: str | None = None) -> UserMemory | None:
    edited = value is not None and value != candidate.value and not candidate.withdraws
    if edited:
        editing.refuse_if_sensitive(candidate.key, value or "")
    with transaction.atomic():
        said, by_staff = _claim(candidate, "memory.accepted", actor), editing.is_staff(actor)
        _refuse_if_overtaken(said, by_staff)
        if edited:
            editing.reword(said, value or "")
            said.told = False
        said.stated_at = max(said.stated_at, said.memory.confirmed_at) if said.memory else said.stated_at
        said.valid_from = min(said.valid_from, timezone.now())
        said.confidence = 1.0 if by_staff else max(said.confidence, 0.9)
        MemoryCandidate.objects.filter(pk=said.pk).delete()
        if said.memory and (said.withdraws or said.memory.masked or said.memory.key != said.key):
            Evidence.objects.filter(message=said.source_message_id, key=said.key, state=Evidence.State.HELD).delete()
            store.retire(said.memory, PastValue.Reason.WITHDRAWN, said.stated_at)
        if said.withdraws:
            store.cite(said, Evidence.State.RETRACTS)
        memory = None if said.withdraws else store.write(said, verified=by_staff)
        editing.publish(said.customer_id)
        return memory


@transaction.atomic
def reject(candidate: MemoryCandidate, actor: Actor) -> None:
    """What staff reject stays on record, where it can be seen and undone. A customer's no leaves nothing."""
    said = _claim(candidate, "memory.rejected", actor)
    store.cite(said, Evidence.State.UNUSED)
    if editing.is_staff(actor):
        said.rejected = True
        said.save(update_fields=["rejected"])
    else:
        said.delete()
    editing.publish(said.customer_id)


@transaction.atomic
def undo_rejection(candidate: MemoryCandidate, actor: Actor) -> None:
    """It waits again, as if just said."""
    said = _claim(candidate, "memory.rejection_undone", actor, rejected=True)
    said.memory = said.memory or UserMemory.objects.of(said.customer_id).filter(key=said.key).first()
    newer = MemoryCandidate.objects.filter(customer=said.customer_id, key=said.key, rejected=False)
    if (
        newer.exists()
        or (said.withdraws and not said.memory)
        or (said.memory and said.memory.stated_at > said.stated_at)
    ):
        raise editing.Refused(_("The customer has said something newer about this since."))
    said.rejected, said.expires_at = False, timezone.now() + timedelta(days=settings.MEMORY_REVIEW_DAYS)
    said.save()
    if said.reason != Reason.INSTRUCTION:
        store.cite(said, Evidence.State.HELD)
    editing.publish(said.customer_id)


def _refuse_if_overtaken(said: MemoryCandidate, by_staff: bool) -> None:
    if said.memory is None or said.reason == Reason.PLANNED:
        return
    if said.memory.stated_at > said.stated_at:
        raise editing.Refused(_("The customer has said something newer about this since."))
    if said.memory.verified and not by_staff and said.reason != Reason.LIFT:
        raise editing.Refused(_("This has already been settled."))


def _claim(candidate: MemoryCandidate, action: str, actor: Actor, *, rejected: bool = False) -> MemoryCandidate:
    identity.lock(candidate.customer_id)
    if (said := MemoryCandidate.objects.filter(pk=candidate.pk, rejected=rejected).first()) is None:
        raise editing.Refused(_("This has already been settled."))
    audit.record(action, actor=actor, customer=said.customer_id, target=said, reason=said.reason)
    return said
