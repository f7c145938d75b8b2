"""What staff and customers do to a memory. The admin, the API and the chat all come through here."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from customers import audit, identity
from customers.audit import Actor
from customers.models import Customer, Token
from memory import exclusions, revisions, signals, store, summaries, tombstones
from memory.extraction.candidate import LONGEST_VALUE
from memory.models import Evidence, MemoryCandidate, MemorySummary, PastValue, Statement, UserMemory
from sessions_app.models import Message
from shop import masking

LANGUAGES = dict.fromkeys(["en", "english", "英文", "英语"], "en") | dict.fromkeys(
    ["zh", "chinese", "中文", "汉语"], "zh"
)


class Refused(Exception):
    """Its text is for the person who asked."""


def publish(customer_id: int) -> None:
    """The last step of any change: summaries follow it, and other processes hear of it."""
    summaries.restate_all(customer_id)
    revisions.announce(customer_id)


def correct(memory: UserMemory, value: str, actor: Actor) -> UserMemory:
    """A correction by staff counts as verified. The customer may correct anything about themselves."""
    with _editing(memory, "memory.corrected", actor) as customer:
        if memory.masked:
            raise Refused(_("A masked memory cannot be corrected. Unmask it first."))
        now = timezone.now()
        said = MemoryCandidate(customer=customer, **store.fields_of(memory))
        said.source_message, said.confidence, said.stated_at, said.valid_from = None, 1.0, now, now
        reword(said, value)
        if said.key != memory.key:
            store.retire(memory, PastValue.Reason.CORRECTED, now)
        corrected = store.write(said, reason=PastValue.Reason.CORRECTED, verified=is_staff(actor))
        corrected.pinned, corrected.session_id = memory.pinned, memory.session_id
        corrected.save(update_fields=["pinned", "session"])
        return corrected


def reword(said: Statement, value: str) -> None:
    """Where the key spells the value, as in `self.avoids.latex`, it changes too."""
    value = " ".join(value.split())
    if not any(map(str.isalnum, value)) or len(value) > LONGEST_VALUE:
        raise Refused(
            _("A memory needs from 1 to %(most)d characters, with a letter or digit.") % {"most": LONGEST_VALUE}
        )
    if said.attribute.name == "language" and not (value := LANGUAGES.get(value.lower(), "")):
        raise Refused(_("The language is either English or Chinese."))
    said.value = masking.mask(said.customer, value)  # type: ignore[attr-defined]
    said.key = store.key_for(said)


def is_staff(actor: Actor) -> bool:
    return actor is not None and not (isinstance(actor, Token) and actor.role != "support")


def mask(memory: UserMemory, actor: Actor) -> None:
    with _editing(memory, "memory.masked", actor) as customer:
        past = PastValue.objects.filter(customer=customer, key=memory.key)
        echoes = {pk for value in (memory, *past) for pk in exclusions.echoes(customer.pk, value)}
        exclusions.mark(customer.pk, echoes, Evidence.State.ECHO, memory.key, memory)
        Evidence.objects.filter(customer=customer, key=memory.key).update(memory=memory)
        memory.candidates.filter(rejected=False).delete()
        _set(memory, status=UserMemory.Status.MASKED)
        signals.memory_withdrawn.send(UserMemory, customer=customer)


def unmask(memory: UserMemory, actor: Actor) -> None:
    with _editing(memory, "memory.unmasked", actor):
        memory.evidence.filter(state=Evidence.State.ECHO).delete()
        _set(memory, status=UserMemory.Status.ACTIVE)


def verify(memory: UserMemory, actor: Actor) -> None:
    with _editing(memory, "memory.verified", actor):
        _set(memory, verified=True, confidence=1.0)


def pin(memory: UserMemory, actor: Actor) -> None:
    with _editing(memory, "memory.pinned", actor):
        _set(memory, pinned=True)


def unpin(memory: UserMemory, actor: Actor) -> None:
    with _editing(memory, "memory.unpinned", actor):
        _set(memory, pinned=False)


def delete(memory: UserMemory, actor: Actor) -> None:
    with _editing(memory, "memory.deleted", actor) as customer:
        store.purge(memory)
        signals.memory_withdrawn.send(UserMemory, customer=customer)


@transaction.atomic
def delete_summary(summary: MemorySummary, actor: Actor) -> None:
    """Its messages leave recall with it, or the summary would be written again."""
    identity.lock(summary.customer_id)
    sources = Message.objects.filter(customer=summary.customer_id, pk__in=summary.source_ids)
    exclusions.mark(summary.customer_id, sources.values_list("pk", flat=True), Evidence.State.UNUSED)
    audit.record("memory.summary_deleted", actor=actor, customer=summary.customer_id, target=summary)
    summary.delete()
    revisions.announce(summary.customer_id)


def remove_everything(customer: Customer) -> None:
    """Nothing said so far is remembered, recalled or learnt again. The caller holds the customer's lock."""
    for model in (UserMemory, PastValue, MemoryCandidate, MemorySummary):
        model._default_manager.filter(customer=customer).delete()
    tombstones.record(customer.pk, tombstones.EVERYTHING)
    evidence = Evidence.objects.filter(customer=customer)
    evidence.exclude(state=Evidence.State.WITHDRAWN).delete()
    exclusions.mark(customer.pk, customer.messages.values_list("pk", flat=True), Evidence.State.UNUSED)
    signals.memory_withdrawn.send(UserMemory, customer=customer)
    revisions.announce(customer.pk)


@contextmanager
def _editing(memory: UserMemory, action: str, actor: Actor) -> Iterator[Customer]:
    with transaction.atomic():
        customer = identity.lock(memory.customer_id)
        try:
            memory.refresh_from_db()
        except UserMemory.DoesNotExist:
            raise Refused(_("This memory no longer exists.")) from None
        audit.record(action, actor=actor, customer=customer, target=memory)
        yield customer
        publish(customer.pk)


def _set(memory: UserMemory, **values: object) -> None:
    for name, value in values.items():
        setattr(memory, name, value)
    memory.save(update_fields=[*values, "updated_at"])
