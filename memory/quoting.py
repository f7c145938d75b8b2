"""Answers "what did I say?" with the customer's own messages."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from customers.models import Customer
from memory import answers, display, exclusions, extraction
from memory.extraction import Question
from memory.models import UserMemory
from memory.recall.search import recall
from sessions_app.models import Message

MOST_QUOTES = 3
LONGEST_ASIDE = 40  # bytes; a longer message tells something, even if it asks for nothing
LOOK_BACK = 50


@dataclass(frozen=True)
class Quote:
    message_id: int
    text: str
    role: str
    at: datetime


def said(customer: Customer, asking: Message, question: Question) -> tuple[Quote, ...]:
    """Those nearest to the topic; with no topic, the end of the last chat."""
    found = _telling(customer, _on_topic(customer, asking, question)) if question.words else []
    about_last_chat = bool(question.visit) and not question.attributes
    if not found and (about_last_chat or not question.words):
        found = _telling(customer, _latest(customer, asking, question))
    return _quotes(found)


def nearest(customer: Customer, question: Question, memories: list[UserMemory]) -> list[UserMemory]:
    """By meaning, for a question that shares no word with its answer."""
    own = {each.pk: each for each in memories if each.subject == question.subject and not each.inferred}
    hits = recall(customer, question.text, kinds=["fact"]) if own and question.words else []
    return [own[hit.id] for hit in hits if hit.id in own][:1]


def former(customer: Customer, question: Question) -> tuple[Quote, ...]:
    """The message that gave the value before the present one."""
    past = display.with_quotes(display.unmasked(customer.past_values.order_by("-replaced_at")))
    rows = answers.to(question, [row for row in past.select_related("source_message") if display.source(row)])
    return _quotes([row.source_message for row in rows[:1] if row.source_message])


def _on_topic(customer: Customer, asking: Message, question: Question) -> list[Message]:
    hits = recall(customer, question.text, k=MOST_QUOTES * 3, kinds=["message"], roles=["customer"])
    by_id = customer.messages.exclude(pk=asking.pk).in_bulk([hit.id for hit in hits])
    return [by_id[hit.id] for hit in hits if hit.id in by_id]


def _latest(customer: Customer, asking: Message, question: Question) -> list[Message]:
    own = customer.messages.filter(role=Message.Role.CUSTOMER).exclude(pk=asking.pk).order_by("-sent_at", "-pk")
    just_now = question.visit == "this"
    meant = own.filter(session=asking.session_id) if just_now else own.exclude(session=asking.session_id)
    latest = list(meant[:LOOK_BACK]) or list(own[:LOOK_BACK])
    return [each for each in latest if each.session_id == latest[0].session_id]


def _telling(customer: Customer, messages: list[Message]) -> list[Message]:
    excluded = exclusions.of(customer)
    telling = (
        each
        for each in messages
        if each.pk not in excluded.hidden
        and each.pk not in excluded.outdated
        and (
            len(each.text.encode()) > LONGEST_ASIDE or not {"smalltalk", "answer"} >= {*(each.understood or ["other"])}
        )
        and not extraction.read(each.text, each.sent_at).question
    )
    return list(islice(telling, MOST_QUOTES))


def _quotes(messages: list[Message]) -> tuple[Quote, ...]:
    return tuple(
        Quote(each.pk, each.text, each.role, each.sent_at) for each in sorted(messages, key=lambda m: m.sent_at)
    )
