"""What memory does with a message that has been read: keep, answer, forget, or settle an offer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from customers.models import Customer
from memory import answers, conflicts, editing, exclusions, learning, quoting
from memory.conflicts import review
from memory.extraction import Candidate, Question
from memory.facts import Fact
from memory.forgetting import forget
from memory.models import Evidence, MemoryCandidate, PastValue, UserMemory
from memory.quoting import Quote
from sessions_app.models import Message, Session

__all__ = ["Known", "Noted", "Offer", "Quote", "answer", "disregard", "forget", "remember", "settle", "unlearn"]

State = Evidence.State
OFFERED = ("lift", "consent", "doubtful")  # the reasons for waiting that the customer may settle, most pressing first
MOST_FACTS = 12


class Offer(NamedTuple):
    candidate_id: int
    fact: Fact  # for "lift", the constraint that would go; otherwise what would be kept
    reason: str


@dataclass(frozen=True)
class Noted:
    kept: tuple[Fact, ...] = ()
    ended: tuple[Fact, ...] = ()
    held: bool = False  # something was stated that is not in use: it waits for staff, or is not to be kept
    offer: Offer | None = None


@dataclass(frozen=True)
class Known:
    facts: tuple[Fact, ...] = ()
    quotes: tuple[Quote, ...] = ()


def remember(customer: Customer, message: Message, statements: Sequence[Candidate]) -> Noted:
    """Stores what the message states, unless the worker already has, and says what became of it."""
    if not statements or not customer.memory_enabled:
        return Noted()
    learning.keep(message, statements)
    evidence = _evidence(message)
    return _noted(message, [each for each in evidence if each.key and each.state != State.WITHDRAWN])


def disregard(message: Message, statements: Sequence[Candidate]) -> None:
    """Keeps the worker from storing what the turn, which knows more, has found to be no lasting fact."""
    for each in conflicts.unconsidered(message, statements):
        exclusions.mark(message.customer_id, [message.pk], State.HELD, each.key)


def unlearn(customer: Customer, message: Message, fact_ids: Collection[int]) -> bool:
    """Deletes memories that the customer says were misread. Their denial is no source of a memory either."""
    wrong = list(UserMemory.objects.of(customer).filter(pk__in=fact_ids))
    for memory in wrong:
        exclusions.mark(customer.pk, [message.pk], State.HELD, memory.key)
        editing.delete(memory, None)
    return bool(wrong)


def answer(customer: Customer, session: Session, message: Message, question: Question) -> Known:
    if not customer.memory_enabled:
        return Known()
    if question.wants == "former" and (old := quoting.former(customer, question)):
        return Known(quotes=old)
    memories = list(UserMemory.objects.usable(customer, session).defer("vector").order_by("-confirmed_at", "pk"))
    found = answers.to(question, memories)
    if question.wants == "everything":
        about = [each for each in memories if question.subject in ("self", each.subject)]
        found = sorted(about, key=lambda each: -each.importance)
    if found:
        return Known(tuple(map(Fact.of, found[:MOST_FACTS])))
    searchable = (
        (question.words or not question.attributes)
        if question.wants == "said"
        else question.words and not question.attributes
    )
    if searchable and (quotes := quoting.said(customer, message, question)):
        return Known(quotes=quotes)
    unspecific = set(question.attributes) <= set(answers.BROAD)
    return Known(tuple(map(Fact.of, quoting.nearest(customer, question, memories))) if unspecific else ())


def settle(customer: Customer, candidate_id: int, agreed: bool) -> bool:
    """The customer's answer to an offer. False if it was settled some other way meanwhile."""
    offered = MemoryCandidate.objects.filter(customer=customer, pk=candidate_id, reason__in=OFFERED)
    if (candidate := offered.first()) is None:
        return False
    try:
        (review.accept if agreed else review.reject)(candidate, None)
    except editing.Refused:
        return False
    return True


def _evidence(message: Message) -> QuerySet[Evidence]:
    return Evidence.objects.filter(message=message).select_related("memory").order_by("pk")


def _noted(message: Message, evidence: list[Evidence]) -> Noted:
    stated = [each for each in evidence if not (each.memory and each.memory.inferred)]
    kept = [each.memory for each in stated if each.memory and each.state == State.CURRENT and not each.memory.masked]
    retractions = sum(each.state == State.RETRACTS for each in stated)
    past = PastValue.objects.filter(
        customer=message.customer_id, reason=PastValue.Reason.WITHDRAWN, replaced_at=message.sent_at
    )
    unused = len(stated) - len(kept) - retractions
    offer = _offer(message) if unused else None
    return Noted(
        kept=tuple(map(Fact.of, kept)),
        ended=tuple(map(Fact.of, past)) if retractions else (),
        held=unused > bool(offer),
        offer=offer,
    )


def _offer(message: Message) -> Offer | None:
    waiting = MemoryCandidate.objects.filter(source_message=message, rejected=False, reason__in=OFFERED)
    for each in sorted(waiting.select_related("memory"), key=lambda each: (OFFERED.index(each.reason), each.pk)):
        if each.reason != "lift" and not each.withdraws:
            return Offer(each.pk, Fact.of(each), each.reason)
        if each.memory and not each.memory.masked:
            return Offer(each.pk, Fact.of(each.memory), "lift")
    return None
