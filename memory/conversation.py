"""Telling, asking or withdrawing something remembered: everything but the wording of the reply."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.utils import timezone

from customers.models import Customer
from memory import editing, exclusions, forgetting, grammar, learning, questions, review
from memory.extraction import extract
from memory.facts import Fact
from memory.models import Evidence, MemoryCandidate, UserMemory
from sessions_app.models import Message, Session

Kind = Literal[
    "noted", "known", "quoted", "unknown", "forgotten", "confirm_lift", "confirm_keep", "held", "off", "nothing"
]
Reason = MemoryCandidate.Reason
MOST_FACTS = 12
MOST_QUOTES = 3
LONGEST_QUESTION = 300


@dataclass(frozen=True)
class Quote:
    message_id: int
    text: str
    role: str
    at: datetime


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
        concerned = act or _is_question(folded) or extract(message.text, timezone.localtime(message.sent_at))
        return MemoryAnswer("off" if concerned else "nothing")
    learning.catch_up(customer.pk)
    told = _told(message)
    answer = _forgotten(customer, message, folded, act, told) or told
    if answer is None and (act == "ask" or _is_question(folded) or (act and grammar.has("asks", folded))):
        answer = _asked(customer, session, message, folded)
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
    waiting = MemoryCandidate.objects.filter(source_message=message, rejected=False).select_related("memory")
    for each in waiting.order_by("pk"):
        if each.reason == Reason.LIFT and each.memory and not each.memory.masked:
            return MemoryAnswer("confirm_lift", (Fact.of(each.memory),), candidate_id=each.pk)
        if each.reason == Reason.CONSENT:
            return MemoryAnswer("confirm_keep", (Fact.of(each),), candidate_id=each.pk)
    evidence = [each for each in message.evidence.select_related("memory").order_by("pk") if each.key]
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


def _forgotten(
    customer: Customer, message: Message, folded: str, act: str | None, told: MemoryAnswer | None
) -> MemoryAnswer | None:
    explicit = grammar.has("forget", folded) and not grammar.has("instruction", folded)
    if not explicit and (act != "forget" or told):
        return None
    target = forgetting.target_of(folded)
    vague = grammar.has("forget_last", target)
    if not act and (vague or grammar.has("asks_shop", target)):
        return None  # "forget it" and "forget the refund" drop a task
    if told:
        return None  # "forget Leeds, I live in York": the new value has already replaced the old
    if not (keys := forgetting.forget(customer, message, target)):
        return MemoryAnswer("unknown") if act else None
    return MemoryAnswer("forgotten", tuple(Fact(0, key, "") for key in keys if "." in key))


def _is_question(folded: str) -> bool:
    if not grammar.has("asks", folded):
        return False
    if grammar.has("asks_all", folded) or grammar.has("asks_past", folded):
        return True
    about_self = grammar.has("asks_self", folded) and not grammar.has("asks_shop", folded)
    return about_self and bool(questions.read(folded).attributes)


def _asked(customer: Customer, session: Session, message: Message, folded: str) -> MemoryAnswer:
    memories = list(UserMemory.objects.usable(customer, session).defer("vector").order_by("-confirmed_at", "pk"))
    question = questions.read(folded)
    found = questions.answers(question, memories)
    if not found and not question.attributes and grammar.has("asks_all", folded):
        about = [each for each in memories if question.subject in ("self", each.subject)]
        found = sorted(about, key=lambda each: -each.importance)
    if found:
        return MemoryAnswer("known", tuple(map(Fact.of, found[:MOST_FACTS])), asked_key=question.key)
    searchable = grammar.has("asks_past", folded) or (question.words and not question.attributes)
    quotes = _quotes(customer, session, message, question) if searchable else ()
    return MemoryAnswer("quoted" if quotes else "unknown", quotes=quotes, asked_key=question.key)


def _quotes(customer: Customer, session: Session, message: Message, question: questions.Question) -> tuple[Quote, ...]:
    """The customer's own words: those nearest to the topic, or with no topic, the end of their last chat."""
    from memory.recall.search import recall  # recall is built on this package

    excluded = exclusions.of(customer)
    said = Message.objects.filter(customer=customer, role=Message.Role.CUSTOMER).exclude(pk=message.pk)
    if question.words:
        hits = recall(customer, message.text, k=MOST_QUOTES * 3, kinds=["message"], roles=["customer"])
        by_id = said.in_bulk([hit.id for hit in hits])
        found = [by_id[hit.id] for hit in hits if hit.id in by_id]
    else:
        just_now = grammar.has("just_now", grammar.fold(message.text))
        latest = (said.filter(session=session) if just_now else said.exclude(session=session)).order_by(
            "-sent_at", "-pk"
        )
        found = list(latest[:50]) or list(said.order_by("-pk")[:50])
        found = [each for each in found if each.session_id == found[0].session_id]
    telling = [
        each
        for each in found
        if each.pk not in excluded.hidden
        and each.pk not in excluded.outdated
        and not {"smalltalk", "answer"}.issuperset(each.understood or ["other"])
        and not _is_question(grammar.fold(each.text))
    ]
    chosen = sorted(telling[:MOST_QUOTES], key=lambda each: each.sent_at)
    return tuple(Quote(each.pk, each.text, each.role, each.sent_at) for each in chosen)
