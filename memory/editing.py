"""What staff and customers do to a memory. The admin, the API and the chat all come through here."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from customers import audit, identity
from customers.audit import Actor
from customers.models import Customer, Token
from memory import catalogue, exclusions, gate, provenance, revisions, signals, store, summaries, tombstones
from memory.extraction.candidate import LONGEST_VALUE, Candidate
from memory.gate import Gate, Rule
from memory.models import Evidence, Finding, MemoryCandidate, MemorySummary, PastValue, Statement, UserMemory
from memory.recall.models import MessageVector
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
    refuse_if_sensitive(memory.key, value)
    with _editing(memory, "memory.corrected", actor) as customer:
        if memory.masked:
            raise Refused(_("A masked memory cannot be corrected. Unmask it first."))
        now = timezone.now()
        said = MemoryCandidate(customer=customer, **store.fields_of(memory))
        said.source_message, said.confidence, said.stated_at, said.valid_from = None, 1.0, now, now
        said.told = not is_staff(actor)
        reword(said, value)
        if said.key != memory.key:
            store.retire(memory, PastValue.Reason.CORRECTED, now)
        corrected = store.write(said, reason=PastValue.Reason.CORRECTED, verified=is_staff(actor))
        corrected.pinned, corrected.session_id = memory.pinned, memory.session_id
        corrected.save(update_fields=["pinned", "session"])
        return corrected


def record(message: Message, key: str, value: str, actor: Actor, *, instead_of: UserMemory | None = None) -> UserMemory:
    """Staff write down a fact that the message states and that was missed, or misread as `instead_of`."""
    subject, name, _topic = catalogue.split(key)
    if message.role != Message.Role.CUSTOMER:
        raise Refused(_("Only what the customer wrote can be remembered."))
    if name not in catalogue.attributes() or not (subject == "self" or catalogue.relative(subject, "en")):
        raise Refused(_("Choose whom it is about, and what it is."))
    refuse_if_sensitive(key, value)
    with transaction.atomic():
        customer, now = identity.lock(message.customer_id), timezone.now()
        said = MemoryCandidate(customer=customer, key=key, source_message=message, confidence=1.0, told=False)
        said.stated_at = said.valid_from = now
        reword(said, value)
        _refuse_unless_allowed(said, message)
        for misread in customer.memories.filter(pk=instead_of.pk).exclude(key=said.key) if instead_of else ():
            store.retire(misread, PastValue.Reason.CORRECTED, now)
            message.evidence.filter(key=misread.key).update(state=Evidence.State.RETRACTS)  # it is not out of date
        memory = store.write(said, reason=PastValue.Reason.CORRECTED, verified=True)
        audit.record("memory.recorded", actor=actor, customer=customer, target=memory)
        publish(customer.pk)
        return memory


def _refuse_unless_allowed(said: MemoryCandidate, message: Message) -> None:
    subject, name, _topic = catalogue.split(said.key)
    hidden = message.evidence.filter(state__in=[Evidence.State.WITHDRAWN, Evidence.State.UNUSED], key="")
    forgotten_at = tombstones.forgotten_at(said.customer_id, said.key)
    if not said.customer.memory_enabled or hidden.exists() or (forgotten_at and forgotten_at > message.sent_at):
        raise Refused(_("This was forgotten, or the customer asked us not to remember it."))
    if Gate.load().rule_for(Candidate(subject=subject, attribute=name, value=said.value), message.text) != Rule.KEEP:
        raise Refused(_("The memory policy or the customer does not allow staff to keep this."))
    if said.customer.memories.filter(key=said.key, status=UserMemory.Status.MASKED).exists():
        raise Refused(_("A masked memory cannot be corrected. Unmask it first."))


def refuse_if_sensitive(key: str, value: str) -> None:
    """What is typed into a form passes the gate too. Call it before the transaction."""
    subject, name, _topic = catalogue.split(key)
    if any(map(str.isalnum, value)) and len(value) <= LONGEST_VALUE:
        typed = Candidate(subject=subject, attribute=name, value=value)
        if gate.screened(typed) is None:
            raise Refused(_("A health condition or a belief is not kept. Write only what it means for shopping."))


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
        provenance.link_repeats(customer.pk, [memory, *past])
        links = Evidence.objects.filter(customer=customer, key=memory.key)
        links.exclude(state__in=[Evidence.State.WITHDRAWN, Evidence.State.UNUSED]).update(memory=memory)
        memory.candidates.filter(rejected=False).delete()
        _set(memory, status=UserMemory.Status.MASKED)
        provenance.announce_withdrawal(customer)


def unmask(memory: UserMemory, actor: Actor) -> None:
    with _editing(memory, "memory.unmasked", actor) as customer:
        _set(memory, status=UserMemory.Status.ACTIVE)
        signals.memory_restored.send(UserMemory, customer=customer)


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
        provenance.announce_withdrawal(customer)


@transaction.atomic
def delete_summary(summary: MemorySummary, actor: Actor) -> None:
    """Its messages leave recall with it, or the summary would be written again."""
    customer = identity.lock(summary.customer_id)
    sources = Message.objects.filter(customer=summary.customer_id, pk__in=summary.source_ids)
    exclusions.mark(summary.customer_id, sources.values_list("pk", flat=True), Evidence.State.UNUSED)
    audit.record("memory.summary_deleted", actor=actor, customer=summary.customer_id, target=summary)
    summary.delete()
    provenance.announce_withdrawal(customer)
    publish(customer.pk)


def remove_everything(customer: Customer) -> None:
    """Nothing said so far is remembered, recalled or learnt again. The caller holds the customer's lock."""
    for model in (UserMemory, PastValue, MemoryCandidate, MemorySummary, Finding, MessageVector):
        model._default_manager.filter(customer=customer).delete()
    tombstones.record(customer.pk, tombstones.EVERYTHING)
    evidence = Evidence.objects.filter(customer=customer)
    evidence.exclude(state__in=[Evidence.State.WITHDRAWN, Evidence.State.QUOTES]).delete()
    exclusions.mark(customer.pk, customer.messages.values_list("pk", flat=True), Evidence.State.UNUSED)
    provenance.announce_withdrawal(customer)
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
