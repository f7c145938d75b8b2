"""Telling, asking or withdrawing something remembered: everything but the wording of the reply."""

from dataclasses import dataclass, replace
from typing import Literal

from django.db.models import QuerySet
from django.utils import timezone

from customers.models import Customer
from memory import catalogue, editing, forgetting, grammar, learning, questions, quoting
from memory.conflicts import review
from memory.extraction import clauses, extract
from memory.facts import Fact
from memory.models import Evidence, MemoryCandidate, UserMemory
from memory.quoting import Quote
from sessions_app.models import Message, Session

Kind = Literal[
    "noted", "known", "quoted", "unknown", "forgotten", "confirm_lift", "confirm_keep", "held", "off", "nothing"
]
Reason = MemoryCandidate.Reason
MOST_FACTS = 12
LONGEST_QUESTION = 300


@dataclass(frozen=True)
class MemoryAnswer:
    kind: Kind
    facts: tuple[Fact, ...] = ()
    quotes: tuple[Quote, ...] = ()
    candidate_id: int | None = None
    asked_key: str | None = None


def handle(customer: Customer, session: Session, message: Message, act: str | None = None) -> MemoryAnswer:
    """`act` (tell, ask or forget) is given when the message is known to be about memory; it admits looser wording."""
    folded = grammar.fold(message.text)[-LONGEST_QUESTION:]
    if not customer.memory_enabled:
        concerned = (
            act or questions.is_about_memory(folded) or extract(message.text, timezone.localtime(message.sent_at))
        )
        return MemoryAnswer("off" if concerned else "nothing")
    learning.catch_up_on_statements(customer.pk)
    if act == "tell" and not learning.may_state(message.text, message.sent_at):
        learning.keep_verbatim(message)
    told = _told(message)
    answer = _forgotten(customer, message, folded, act, told) or told
    if answer is None and (question := _question_in(message, folded, act)):
        answer = _asked(customer, session, message, question)
    return answer or MemoryAnswer("nothing")


def settle_lift(customer: Customer, candidate_id: int, agreed: bool) -> bool:
    """The customer's answer to `confirm_lift` or `confirm_keep`. False if it was settled some other way meanwhile."""
    asked = MemoryCandidate.objects.filter(customer=customer, pk=candidate_id, reason__in=[Reason.LIFT, Reason.CONSENT])
    if (candidate := asked.first()) is None:
        return False
    try:
        (review.accept if agreed else review.reject)(candidate, None)
    except editing.Refused:
        return False
    return True


def _told(message: Message) -> MemoryAnswer | None:
    if not (evidence := _evidence(message.pk)):
        return None
    waiting = MemoryCandidate.objects.filter(source_message=message, rejected=False).select_related("memory")
    for each in waiting.order_by("pk"):
        if each.reason == Reason.LIFT and each.memory and not each.memory.masked:
            return MemoryAnswer("confirm_lift", (Fact.of(each.memory),), candidate_id=each.pk)
        if each.reason == Reason.CONSENT:
            return MemoryAnswer("confirm_keep", (Fact.of(each),), candidate_id=each.pk)
    stated = [
        each
        for each in evidence
        if each.state != Evidence.State.WITHDRAWN and not (each.memory and each.memory.inferred)
    ]
    kept = [
        each.memory
        for each in stated
        if each.memory and each.state == Evidence.State.CURRENT and not each.memory.masked
    ]
    if kept or any(each.state == Evidence.State.RETRACTS for each in stated):
        return MemoryAnswer("noted", tuple(map(Fact.of, kept)))
    return MemoryAnswer("held") if stated else None


def _evidence(message_id: int) -> QuerySet[Evidence]:
    return Evidence.objects.filter(message=message_id).exclude(key="").select_related("memory").order_by("pk")


def _forgotten(
    customer: Customer, message: Message, folded: str, act: str | None, told: MemoryAnswer | None
) -> MemoryAnswer | None:
    explicit = grammar.has("forget", folded) and not grammar.has("instruction", folded)
    # The classifier's word alone is not enough to delete anything.
    implied = act == "forget" and grammar.has("removal", folded) and not questions.is_about_memory(folded)
    if not (explicit or implied):
        return None
    target = forgetting.target_of(folded)
    if not act and not forgetting.is_unmistakable(message, target):
        return None
    if told:
        target = next((part.folded for each in clauses.sentences(target) for part in clauses.clauses(each)), "")
        named = set(questions.read(target).attributes)
        if not named or not told.facts or named & {catalogue.split(each.key)[1] for each in told.facts}:
            return None  # "forget Leeds, I live in York": the new value has already replaced the old
    if not (keys := forgetting.forget(customer, message, target)):
        return MemoryAnswer("unknown") if act else None
    return MemoryAnswer("forgotten", tuple(Fact(0, key, "") for key in keys if "." in key))


def _question_in(message: Message, folded: str, act: str | None) -> questions.Question | None:
    """ "And my son?" is the previous question about somebody else."""
    if (
        grammar.has("follow_up", folded)
        and clauses.mentions(folded)
        and (previous := questions.earlier(message).first())
    ):
        before, now = grammar.fold(previous.text)[-LONGEST_QUESTION:], questions.read(folded)
        if questions.is_about_memory(before) or (previous.understood == ["memory"] and grammar.has("asks", before)):
            return now if now.attributes else replace(questions.read(before), subject=now.subject)
    loosely = grammar.has("asks", folded) or (act == "ask" and bool(clauses.mentions(folded)))
    asked = questions.is_about_memory(folded) or (act and loosely)
    return questions.read(folded) if asked else None


def _asked(customer: Customer, session: Session, message: Message, question: questions.Question) -> MemoryAnswer:
    folded = grammar.fold(message.text)
    if (
        grammar.has("formerly", folded)
        and not grammar.has("asks_past", folded)
        and (old := quoting.former(customer, question))
    ):
        return MemoryAnswer("quoted", quotes=old, asked_key=question.key)
    memories = list(UserMemory.objects.usable(customer, session).defer("vector").order_by("-confirmed_at", "pk"))
    found = questions.answers(question, memories)
    if not found and not question.attributes and grammar.has("asks_all", folded):
        about = [each for each in memories if question.subject in ("self", each.subject)]
        found = sorted(about, key=lambda each: -each.importance)
    if found:
        return MemoryAnswer("known", tuple(map(Fact.of, found[:MOST_FACTS])), asked_key=question.key)
    searchable = grammar.has("asks_past", folded) or (question.words and not question.attributes)
    quotes = quoting.said(customer, message, question) if searchable else ()
    unspecific = set(question.attributes) <= set(questions.BROAD)
    if not quotes and unspecific and (near := quoting.nearest(customer, message, question, memories)):
        return MemoryAnswer("known", tuple(map(Fact.of, near)))
    return MemoryAnswer("quoted" if quotes else "unknown", quotes=quotes, asked_key=question.key)
