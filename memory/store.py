"""The few ways in which `user_memory` changes. Callers hold the customer's lock, and announce the change."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from language.data import LANGUAGES
from memory import catalogue, exclusions, provenance, tombstones
from memory.extraction import Candidate, extract
from memory.extraction.candidate import LONGEST_VALUE
from memory.models import Category, Evidence, MemoryCandidate, PastValue, Statement, UserMemory

State = Evidence.State


def fields_of(statement: Statement) -> dict[str, Any]:
    names = ("key", "value", "confidence", "sensitive", "stated_at", "valid_from", "valid_until", "source_message_id")
    return {name: getattr(statement, name) for name in (*names, "told")}


def category_of(statement: Statement) -> str:
    return Category.SENSITIVE if statement.sensitive else statement.attribute.category


def key_for(statement: Statement) -> str:
    if statement.attribute.name == "avoids" or statement.attribute.statement:
        stated = extract(statement.value, statement.stated_at) if statement.attribute.statement else []
        subject, name, _ = catalogue.split(statement.key)
        name, topic = (stated[0].attribute, stated[0].topic) if len(stated) == 1 and stated[0].topic else (name, "")
        return Candidate(subject=subject, attribute=name, topic=topic, value=statement.value[:LONGEST_VALUE]).key
    return statement.key


def write(
    said: MemoryCandidate, *, reason: str = PastValue.Reason.SUPERSEDED, verified: bool = False, inferred: bool = False
) -> UserMemory:
    """Makes `said` the current value of its key. The value before it goes into the history."""
    memory = UserMemory.objects.of(said.customer_id).filter(key=said.key).first()
    if memory:
        _archive(memory, reason, said.stated_at)
        _cards_before(memory, said).delete()
    else:
        memory = UserMemory(customer_id=said.customer_id, importance=said.attribute.importance)
    for name, value in fields_of(said).items():
        setattr(memory, name, value)
    memory.subject = catalogue.split(said.key)[0]
    if memory.subject == "order" and said.source_message:
        memory.session_id = said.source_message.session_id
    memory.kind, memory.category = said.attribute.kind, category_of(said)
    memory.hard = said.attribute.hard and memory.subject != "order"
    memory.verified, memory.inferred = verified, inferred
    memory.confirmed_at, memory.last_used_at = said.stated_at, timezone.now()
    memory.set_text(f"{' / '.join(catalogue.label(said.key, each) for each in LANGUAGES)}: {said.value}")
    memory.save()
    _cards_before(memory, said).exclude(reason=MemoryCandidate.Reason.PLANNED).delete()
    cards = MemoryCandidate.objects.filter(customer=said.customer_id, key=said.key)
    cards.filter(value__iexact=said.value, withdraws=False).delete()
    cards.update(memory=memory)
    cite(said, State.CURRENT, memory)
    return memory


def reinforce(memory: UserMemory, said: MemoryCandidate) -> None:
    memory.confidence = round(max(said.confidence, memory.confidence + (1 - memory.confidence) / 2), 3)
    memory.last_used_at = timezone.now()
    if said.stated_at >= memory.confirmed_at:
        memory.confirmed_at, memory.valid_until = said.stated_at, said.valid_until
        _cards_before(memory, said).exclude(reason=MemoryCandidate.Reason.PLANNED).delete()
    if said.sensitive:
        memory.sensitive, memory.category = True, Category.SENSITIVE
    if memory.session_id and said.source_message:
        memory.session_id = said.source_message.session_id
    memory.save()
    cite(said, State.CURRENT, memory)


def retire(memory: UserMemory, reason: str, at: datetime) -> None:
    """It is no longer true, or no longer needed. A masked value leaves no history for staff to read."""
    if memory.masked:
        purge(memory)
        return
    _archive(memory, reason, at)
    memory.candidates.filter(rejected=True).update(memory=None)
    memory.delete()
    if reason == PastValue.Reason.WITHDRAWN and memory.attribute.name == "family":  # a pet has died
        for about_them in UserMemory.objects.of(memory.customer_id).filter(subject=memory.topic, pinned=False):
            retire(about_them, reason, at)


def file_as_past(said: MemoryCandidate, ended_at: datetime, memory: UserMemory | None) -> None:
    """An import can bring a statement that is older than the one we hold."""
    PastValue.objects.create(
        customer_id=said.customer_id, reason=PastValue.Reason.SUPERSEDED, replaced_at=ended_at, **fields_of(said)
    )
    cite(said, State.OUTDATED, memory)


def purge(memory: UserMemory | PastValue) -> None:
    """Removes a key with its history, and withdraws every message that stated it or was made from it."""
    rows = {"customer": memory.customer_id, "key": memory.key}
    past = PastValue.objects.filter(**rows)
    provenance.link_repeats(memory.customer_id, [memory, *past, *MemoryCandidate.objects.filter(**rows)])
    Evidence.objects.filter(**rows).update(state=State.WITHDRAWN, key=catalogue.without_topic(memory.key), memory=None)
    MemoryCandidate.objects.filter(**rows).delete()
    tombstones.record(memory.customer_id, memory.key)
    memory.delete()
    past.delete()


def withdraw(said: MemoryCandidate) -> None:
    """An import can bring a statement of something that has been forgotten since."""
    sources = [*filter(None, [said.source_message_id]), *provenance.repeats(said.customer_id, said)]
    exclusions.mark(said.customer_id, sources, State.WITHDRAWN, catalogue.without_topic(said.key), told=said.told)


def cite(said: MemoryCandidate, state: str, memory: UserMemory | None = None) -> None:
    """Records what the source message has to do with the key, in place of any earlier record."""
    if said.source_message_id:
        bare_key = catalogue.without_topic(said.key)
        earlier = Evidence.objects.filter(message=said.source_message_id, key__in=[said.key, bare_key])
        told = said.told or earlier.filter(told=True).exists()
        earlier.exclude(state=State.WITHDRAWN).delete()
        key = bare_key if state == State.UNUSED else said.key
        exclusions.mark(said.customer_id, [said.source_message_id], state, key, memory, told=told)
        if memory and memory.masked:
            provenance.link_repeats(said.customer_id, [said], memory)


def _cards_before(memory: UserMemory, said: MemoryCandidate) -> QuerySet[MemoryCandidate]:
    """The values that were waiting to change this memory when something newer was said."""
    about_it = Q(memory=memory) | Q(customer=said.customer_id, key=memory.key)
    return MemoryCandidate.objects.filter(about_it, rejected=False, stated_at__lte=said.stated_at)


def _archive(memory: UserMemory, reason: str, at: datetime) -> None:
    if memory.inferred:
        memory.evidence.all().delete()  # no one message says it, so none is outdated
    if memory.scope == "session":
        memory.evidence.update(state=State.HELD, memory=None)
        return
    PastValue.objects.create(customer_id=memory.customer_id, reason=reason, replaced_at=at, **fields_of(memory))
    if reason != PastValue.Reason.FADED:
        provenance.link_repeats(memory.customer_id, [memory], memory)
        memory.evidence.update(state=State.OUTDATED)
