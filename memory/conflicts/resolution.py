"""Decides what a candidate does to what is already remembered."""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from memory import gate, store, tombstones
from memory.conflicts import comparison
from memory.extraction import Candidate
from memory.gate import Gate, Rule
from memory.models import Evidence, MemoryCandidate, PastValue, UserMemory
from sessions_app.models import Message

Reason, State = MemoryCandidate.Reason, Evidence.State


def consider(candidate: Candidate, message: Message, *, confirmed_at: datetime | None = None) -> None:
    """The caller holds the customer's lock, and announces the change. `confirmed_at` is for a confirmed request."""
    admitted = gate.screened(candidate)
    if admitted is None or (admitted.doubtful and message.external_id):  # nobody can be asked about an import
        return
    said = _said(admitted, message, confirmed_at)
    rule = Gate.load().rule_for(admitted, message.text)
    if rule == Rule.ASK and (admitted.hedged or not said.told):  # staff cannot consent for the customer
        rule = Rule.NEVER
    resolve(admitted, said, rule)


def resolve(candidate: Candidate, said: MemoryCandidate, rule: str) -> None:
    """For a statement that has passed the gate, under this rule."""
    held = list(UserMemory.objects.of(said.customer_id).filter(subject=candidate.subject).defer("vector"))
    forgotten_at = None if candidate.inferred else tombstones.forgotten_at(said.customer_id, said.key)
    if forgotten_at and said.stated_at < forgotten_at:
        store.withdraw(said)
    elif rule == Rule.NEVER and not candidate.withdraws:
        if not candidate.inferred:
            store.cite(said, State.UNUSED)
    elif candidate.instruction:
        _hold(said, Reason.INSTRUCTION)
    elif repeated := next((memory for memory in held if comparison.repeats(candidate, memory)), None):
        said.key = repeated.key
        if candidate.hedged or candidate.doubtful:
            store.cite(said, State.CURRENT, repeated)
        else:
            store.reinforce(repeated, said)
    else:
        if any(comparison.is_outgrown(candidate, memory) for memory in held):
            candidate = candidate.model_copy(update={"doubtful": False})
        opposed = [memory for memory in held if comparison.contradicts(candidate, memory)]
        current = [memory for memory in held if memory.key == said.key and not candidate.withdraws]
        said.withdraws = candidate.withdraws or (candidate.ended and bool(opposed))
        if opposed or not said.withdraws:
            _settle(candidate, said, opposed + current, rule)


def _settle(candidate: Candidate, said: MemoryCandidate, displaced: list[UserMemory], rule: str) -> None:
    if candidate.inferred and not all(memory.inferred and not memory.verified for memory in displaced):
        return
    if _is_out_of_date(candidate, said, displaced):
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


def _is_out_of_date(candidate: Candidate, said: MemoryCandidate, displaced: list[UserMemory]) -> bool:
    """An import can bring a statement that was since replaced or taken back. That goes straight to the history."""
    newer = next((each for each in displaced if each.confirmed_at > said.stated_at and not each.inferred), None)
    ended_at = newer and max(newer.stated_at, said.stated_at)
    if not displaced and said.source_message and said.source_message.external_id:
        taken_back = PastValue.objects.filter(customer=said.customer_id, key=said.key, reason="withdrawn")
        ended_at = taken_back.filter(replaced_at__gt=said.stated_at).values_list("replaced_at", flat=True).first()
    if ended_at and not said.withdraws:
        same_key = newer if newer and newer.key == said.key else None
        if candidate.hedged or candidate.doubtful:
            store.cite(said, State.OUTDATED, same_key)
        else:
            store.file_as_past(said, ended_at, same_key)
    return bool(ended_at)


def _reason_to_wait(candidate: Candidate, said: MemoryCandidate, rule: str) -> str | None:
    old = said.memory
    replaces_masked = old and old.masked and old.key == said.key and not (said.withdraws or said.topic)
    can_be_asked = said.source_message and not said.source_message.external_id
    reasons = {
        Reason.MASKED: replaces_masked,
        Reason.HEDGED: candidate.hedged,
        Reason.LIFT: old and old.hard,
        Reason.VERIFIED: old and (old.verified or old.masked),
        Reason.CONSENT: rule == Rule.ASK and not said.withdraws,
        Reason.DOUBTFUL: candidate.doubtful or (candidate.unsure and old and not old.inferred and can_be_asked),
        Reason.PLANNED: said.valid_from > timezone.now() and said.valid_from > said.stated_at,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _hold(said: MemoryCandidate, reason: str) -> None:
    """A key has one card, with the newest value. A plan and a question to the customer each stand beside it."""
    said.reason = reason
    cards = list(MemoryCandidate.objects.filter(customer=said.customer_id, key=said.key))
    if any(_bars(card, said) for card in cards):
        store.cite(said, State.UNUSED)
        return
    rivals = [card for card in cards if not card.rejected and _queue_of(card) == _queue_of(said)]
    if all(card.stated_at <= said.stated_at for card in rivals):
        MemoryCandidate.objects.filter(pk__in=[card.pk for card in rivals]).delete()
        said.expires_at = max(timezone.now(), said.valid_from) + timedelta(days=settings.MEMORY_REVIEW_DAYS)
        said.save()
    store.cite(said, State.UNUSED if reason in (Reason.INSTRUCTION, Reason.CONSENT) else State.HELD)


def _queue_of(card: MemoryCandidate) -> str:
    return card.reason if card.reason in (Reason.PLANNED, Reason.DOUBTFUL) else ""


def _bars(card: MemoryCandidate, said: MemoryCandidate) -> bool:
    """A rejection keeps the same guess or instruction out of the queue. A clear, later statement is heard again."""
    same = card.withdraws == said.withdraws and (
        said.attribute.statement or comparison.same_words(card.value, said.value)
    )
    unclear = said.reason in (Reason.HEDGED, Reason.DOUBTFUL, Reason.INSTRUCTION)
    return card.rejected and same and (unclear or said.stated_at <= card.stated_at)


def _said(candidate: Candidate, message: Message, confirmed_at: datetime | None) -> MemoryCandidate:
    """It is saved only if it has to wait."""
    at = confirmed_at or message.sent_at
    return MemoryCandidate(
        customer_id=message.customer_id,
        key=candidate.key,
        value=candidate.value,
        confidence=candidate.confidence,
        sensitive=candidate.sensitive,
        told=not (confirmed_at or candidate.inferred),
        withdraws=candidate.withdraws,
        source_message=message,
        stated_at=at,
        valid_from=candidate.valid_from or at,
        valid_until=candidate.valid_until,
    )
