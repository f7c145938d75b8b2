"""The nightly pass over one customer: what expires, fades, comes true or is merged."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from customers import identity
from memory import editing, revisions, store, summaries
from memory.conflicts import review
from memory.decay.half_life import strength
from memory.models import Evidence, MemoryCandidate, MemorySummary, PastValue, UserMemory
from sessions_app.models import Session

FADED = 0.05
ANY_FACT = "?"  # stands for a key that retention has removed, since a key can spell its value


@dataclass(frozen=True)
class Plan:
    expired: list[UserMemory]
    faded: list[UserMemory]
    due: list[MemoryCandidate]  # plans, such as a move, whose day has come
    lapsed: list[MemoryCandidate]
    faded_summaries: list[MemorySummary]
    merged_summaries: list[MemorySummary]


def plan(customer_id: int, now: datetime) -> Plan:
    memories = list(UserMemory.objects.of(customer_id).defer("vector"))
    expired = [each for each in memories if each.valid_until and each.valid_until <= now]
    loose = [each for each in memories if not (each.pinned or each.hard or each.masked or each in expired)]
    loose.sort(key=lambda each: strength(each, now) * each.importance)
    surplus = len(memories) - len(expired) - settings.MEMORY_MAX_FACTS
    waiting = list(MemoryCandidate.objects.filter(customer=customer_id, rejected=False).order_by("valid_from"))
    due = [each for each in waiting if each.reason == MemoryCandidate.Reason.PLANNED and each.valid_from <= now]
    due = [each for each in due if not (each.memory and (each.memory.verified or each.memory.masked))]
    kept = list(MemorySummary.objects.of(customer_id).defer("vector").order_by("ended_at"))
    strong = [each for each in kept if strength(each, now) >= FADED]
    too_many = len(strong) - settings.MEMORY_MAX_SUMMARIES
    return Plan(
        expired=expired,
        faded=[each for place, each in enumerate(loose) if place < surplus or strength(each, now) < FADED],
        due=due,
        lapsed=[each for each in waiting if each.expires_at <= now and each not in due],
        faded_summaries=[each for each in kept if strength(each, now) < FADED],
        merged_summaries=_merging(strong, too_many),
    )


@transaction.atomic
def run(customer_id: int) -> Plan:
    identity.lock(customer_id)
    now = timezone.now()
    todo = plan(customer_id, now)
    for memory in todo.expired:
        store.retire(memory, PastValue.Reason.EXPIRED, memory.valid_until or now)
    for memory in todo.faded:
        store.retire(memory, PastValue.Reason.FADED, now)
    for candidate in todo.due:
        if MemoryCandidate.objects.filter(pk=candidate.pk).exists():
            review.accept(candidate, None)
    MemoryCandidate.objects.filter(pk__in=[each.pk for each in todo.lapsed]).delete()
    MemorySummary.objects.filter(pk__in=[each.pk for each in todo.faded_summaries]).delete()
    if todo.merged_summaries:
        summaries.merge(todo.merged_summaries)
    if any(vars(todo).values()):
        editing.publish(customer_id)
    return todo


def end_wishes(session: Session) -> None:
    """A wish "for this order" ends with its session."""
    wishes = UserMemory.objects.of(session.customer_id).filter(session=session)
    if wishes.exists():
        with transaction.atomic():
            identity.lock(session.customer_id)
            for wish in wishes:
                store.retire(wish, PastValue.Reason.EXPIRED, timezone.now())
            revisions.announce(session.customer_id)


@transaction.atomic
def remove_overdue(rows: QuerySet[Any]) -> None:
    """Retention's deletion. It tells recall, and what was masked stays hidden."""
    customers = sorted(set(rows.values_list("customer", flat=True)))
    if rows.model is UserMemory:
        masked = Evidence.objects.filter(memory__in=rows, memory__status=UserMemory.Status.MASKED)
        masked.update(state=Evidence.State.WITHDRAWN)
        Evidence.objects.filter(memory__in=rows).update(key=ANY_FACT)
    rows.delete()
    for customer_id in customers:
        editing.publish(customer_id)


def _merging(oldest_first: list[MemorySummary], too_many: int) -> list[MemorySummary]:
    return oldest_first[: too_many + 1] if too_many > 0 else []
