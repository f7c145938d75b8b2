"""Decides what a candidate does to what is already remembered."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from memory import store, tombstones
from memory.conflicts import comparison
from memory.extraction import Candidate
from memory.models import Category, CategoryPolicy, Evidence, MemoryCandidate, PastValue, UserMemory
from sessions_app.models import Message

Reason, Rule, State = MemoryCandidate.Reason, CategoryPolicy.Rule, Evidence.State


def consider(candidate: Candidate, message: Message) -> None:
    """The caller holds the customer's lock, and announces the change."""
    said = _said(candidate, message)
    held = list(UserMemory.objects.of(message.customer_id).filter(subject=candidate.subject).defer("vector"))
    rule = _rule_for(said)
    forgotten_at = None if candidate.inferred else tombstones.forgotten_at(message.customer_id, said.key)
    if forgotten_at and said.stated_at < forgotten_at:
        store.withdraw(said, forgotten_at)
    elif candidate.instruction:
        _hold(said, Reason.INSTRUCTION)
    elif rule == Rule.NEVER and not candidate.withdraws:
        store.cite(said, State.UNUSED)
    elif repeated := next((memory for memory in held if comparison.repeats(candidate, memory)), None):
        if not candidate.hedged:
            said.key = repeated.key
            store.reinforce(repeated, said)
    elif _was_rejected(said):
        store.cite(said, State.UNUSED)
    else:
        opposed = [memory for memory in held if comparison.contradicts(candidate, memory)]
        current = [memory for memory in held if memory.key == said.key and not candidate.withdraws]
        said.withdraws = candidate.withdraws or (candidate.ended and bool(opposed))
        if opposed or not said.withdraws:
            _settle(candidate, said, opposed + current, rule)


def _settle(candidate: Candidate, said: MemoryCandidate, displaced: list[UserMemory], rule: str) -> None:
    if candidate.inferred and not all(memory.inferred and not memory.verified for memory in displaced):
        return
    if newer := next((memory for memory in displaced if memory.confirmed_at > said.stated_at), None):
        if not (said.withdraws or candidate.hedged):
            store.file_as_past(said, newer)
        return
    said.memory = max(displaced, key=lambda memory: (memory.hard, memory.verified), default=None)
    if reason := _reason_to_wait(candidate, said, rule):
        if not candidate.inferred:
            _hold(said, reason)
        return
    for memory in displaced:
        if said.withdraws or memory.key != said.key:
            store.retire(memory, PastValue.Reason.WITHDRAWN, said.stated_at)
    if said.withdraws:
        store.cite(said, State.RETRACTS)
    else:
        store.write(said, inferred=candidate.inferred)
        MemoryCandidate.objects.filter(customer=said.customer_id, key=said.key, rejected=False).delete()


def _reason_to_wait(candidate: Candidate, said: MemoryCandidate, rule: str) -> str | None:
    reasons = {
        Reason.HEDGED: candidate.hedged,
        Reason.LIFT: said.memory and said.memory.hard,
        Reason.VERIFIED: said.memory and said.memory.verified,
        Reason.CONSENT: rule == Rule.ASK and not said.withdraws,
        Reason.PLANNED: said.valid_from > timezone.now() and said.valid_from > said.stated_at,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _hold(said: MemoryCandidate, reason: str) -> None:
    """Saying it again renews the wait, and does not lengthen the queue."""
    waiting = MemoryCandidate.objects.filter(customer=said.customer_id, key=said.key, rejected=False)
    waiting.filter(pk__in=[each.pk for each in waiting if comparison.same_words(each.value, said.value)]).delete()
    if not _was_rejected(said):
        said.reason = reason
        said.expires_at = max(timezone.now(), said.valid_from) + timedelta(days=settings.MEMORY_REVIEW_DAYS)
        said.save()
    store.cite(said, State.UNUSED if reason in (Reason.INSTRUCTION, Reason.CONSENT) else State.HELD)


def _said(candidate: Candidate, message: Message) -> MemoryCandidate:
    """It is saved only if it has to wait."""
    return MemoryCandidate(
        customer_id=message.customer_id,
        key=candidate.key,
        value=candidate.value,
        confidence=candidate.confidence,
        sensitive=candidate.sensitive,
        withdraws=candidate.withdraws,
        source_message=message,
        stated_at=message.sent_at,
        valid_from=candidate.valid_from or message.sent_at,
        valid_until=candidate.valid_until,
    )


def _rule_for(said: MemoryCandidate) -> str:
    """The strictest rule among the categories that it falls in."""
    categories = [said.attribute.category, store.category_of(said)]
    if not said.key.startswith(("self.", "order.")):
        categories.append(Category.HOUSEHOLD)
    rules = set(CategoryPolicy.objects.filter(category__in=categories).values_list("rule", flat=True))
    return next((rule for rule in (Rule.NEVER, Rule.ASK) if rule in rules), Rule.KEEP)


def _was_rejected(said: MemoryCandidate) -> bool:
    rejected = MemoryCandidate.objects.filter(
        customer=said.customer_id, key=said.key, withdraws=said.withdraws, rejected=True
    )
    return any(said.attribute.statement or comparison.same_words(each.value, said.value) for each in rejected)
