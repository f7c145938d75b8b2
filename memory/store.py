"""The few ways in which `user_memory` changes. Callers hold the customer's lock, and announce the change."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from memory import catalogue, exclusions, grammar, tombstones
from memory.extraction import Candidate, extract
from memory.extraction.candidate import LONGEST_VALUE
from memory.models import Category, Evidence, MemoryCandidate, PastValue, Statement, UserMemory
from sessions_app.models import Message

State = Evidence.State


def fields_of(statement: Statement) -> dict[str, Any]:
    names = ("key", "value", "confidence", "sensitive", "stated_at", "valid_from", "valid_until", "source_message_id")
    return {name: getattr(statement, name) for name in names}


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
        memory.candidates.filter(rejected=False).delete()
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
    memory.set_text(f"{' / '.join(catalogue.label(said.key, each) for each in grammar.LANGUAGES)}: {said.value}")
    memory.save()
    cite(said, State.CURRENT, memory)
    return memory


def reinforce(memory: UserMemory, said: MemoryCandidate) -> None:
    memory.confidence = round(max(said.confidence, memory.confidence + (1 - memory.confidence) / 2), 3)
    memory.last_used_at = timezone.now()
    if said.stated_at >= memory.confirmed_at:
        memory.confirmed_at, memory.valid_until = said.stated_at, said.valid_until
        memory.candidates.filter(rejected=False, reason=MemoryCandidate.Reason.LIFT).delete()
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


def file_as_past(said: MemoryCandidate, memory: UserMemory) -> None:
    """An import can bring a statement that is older than the one we hold."""
    PastValue.objects.create(
        customer_id=said.customer_id,
        reason=PastValue.Reason.SUPERSEDED,
        replaced_at=max(memory.stated_at, said.stated_at),
        **fields_of(said),
    )
    cite(said, State.OUTDATED, memory if memory.key == said.key else None)


def purge(memory: UserMemory | PastValue) -> None:
    """Removes a key with its history, and withdraws every message that says any of its values."""
    rows = {"customer": memory.customer_id, "key": memory.key}
    bare_key = catalogue.without_topic(memory.key)
    past = PastValue.objects.filter(**rows)
    echoes = {pk for value in (memory, *past) for pk in exclusions.echoes(memory.customer_id, value)}
    Evidence.objects.filter(**rows).update(state=State.WITHDRAWN, key=bare_key, memory=None)
    exclusions.mark(memory.customer_id, echoes, State.WITHDRAWN, bare_key)
    MemoryCandidate.objects.filter(**rows).delete()
    tombstones.record(memory.customer_id, memory.key)
    memory.delete()
    past.delete()


def withdraw(said: MemoryCandidate, forgotten_at: datetime) -> None:
    """An import can bring a statement of something that has been forgotten since."""
    echoes = Message.objects.filter(pk__in=exclusions.echoes(said.customer_id, said), sent_at__lt=forgotten_at)
    messages = {*echoes.values_list("pk", flat=True), *filter(None, [said.source_message_id])}
    exclusions.mark(said.customer_id, messages, State.WITHDRAWN, catalogue.without_topic(said.key))


def cite(said: MemoryCandidate, state: str, memory: UserMemory | None = None) -> None:
    """Records what the source message has to do with the key, in place of any earlier record."""
    if said.source_message_id:
        bare_key = catalogue.without_topic(said.key)
        earlier = Evidence.objects.filter(message=said.source_message_id, key__in=[said.key, bare_key])
        earlier.exclude(state=State.WITHDRAWN).delete()
        key = bare_key if state == State.UNUSED else said.key
        exclusions.mark(said.customer_id, [said.source_message_id], state, key, memory)


def _archive(memory: UserMemory, reason: str, at: datetime) -> None:
    if memory.inferred:
        memory.evidence.all().delete()  # no one message says it, so none is outdated
    if memory.scope == "session":
        memory.evidence.update(state=State.HELD, memory=None)
        return
    PastValue.objects.create(customer_id=memory.customer_id, reason=reason, replaced_at=at, **fields_of(memory))
    if reason != PastValue.Reason.FADED:
        memory.evidence.update(state=State.OUTDATED)
        echoes = exclusions.echoes(memory.customer_id, memory, shop_side_only=True)
        exclusions.mark(memory.customer_id, echoes, State.OUTDATED, memory.key, memory)
