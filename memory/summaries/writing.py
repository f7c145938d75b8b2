"""Migration from a chat to long-term memory: a summary in four parts, each line tied to its source message.

The lines are quotes and remembered values, so no model is needed, and one can be taken out when it is forgotten.
"""

import re
from collections.abc import Sequence
from statistics import mean
from typing import TypedDict

from django.db import transaction
from django.db.models import QuerySet

from customers import identity
from language import lexical
from memory import catalogue, exclusions, grammar, revisions
from memory.exclusions import Exclusions
from memory.models import Evidence, MemorySummary
from sessions_app import transitions
from sessions_app.models import Message, Session
from shop.models import Order, Ticket

PARTS = ("facts", "preferences", "constraints", "unfinished")
MESSAGES_IN_A_STRETCH = 40
QUOTES = 6
LONGEST_QUOTE = 160
LINES_AFTER_MERGING = 30
NOT_A_REQUEST = {"smalltalk", "answer", "memory"}


class Line(TypedDict):
    part: str
    text: str
    message: int


@transaction.atomic
def summarise(session: Session) -> None:
    """Brings the session's summaries up to date."""
    if not identity.lock(session.customer_id).memory_enabled:
        return
    excluded = exclusions.of(session.customer_id)
    messages = list(session.messages.order_by("pk"))
    existing = {summary.stretch: summary for summary in session.summaries.defer("vector")}
    for stretch, start in enumerate(range(0, len(messages), MESSAGES_IN_A_STRETCH)):
        said = messages[start : start + MESSAGES_IN_A_STRETCH]
        summary = existing.get(stretch) or MemorySummary(customer=session.customer, session=session, stretch=stretch)
        _fill(summary, session, said, excluded, is_last=said[-1] is messages[-1])
        _save(summary)
    revisions.announce(session.customer_id)


def restate_all(customer_id: int) -> None:
    excluded = exclusions.of(customer_id)
    for summary in MemorySummary.objects.of(customer_id).defer("vector"):
        before = (summary.text, summary.status, summary.lines)
        _restate(summary, excluded)
        if before != (summary.text, summary.status, summary.lines):
            _save(summary)


def drop_lines(customer_id: int, message_ids: set[int]) -> None:
    """A line cannot outlive its message: it is through the message that forgetting and masking find it."""
    excluded = exclusions.of(customer_id)
    for summary in MemorySummary.objects.of(customer_id).defer("vector"):
        if (kept := [line for line in summary.lines if line["message"] not in message_ids]) != summary.lines:
            summary.lines = kept
            _restate(summary, excluded)
            _save(summary)
    revisions.announce(customer_id)


def merge(old: Sequence[MemorySummary]) -> None:
    """Makes one summary of several, oldest first. The newest lines that still hold are kept."""
    excluded = exclusions.of(old[0].customer_id)
    lines: dict[str, Line] = {line["text"]: line for summary in old for line in summary.lines}
    lasting = [line for line in lines.values() if line["message"] not in excluded.superseded]
    merged = MemorySummary(
        customer_id=old[0].customer_id,
        language=old[-1].language,
        lines=lasting[-LINES_AFTER_MERGING:],
        confidence=min(summary.confidence for summary in old),
        importance=max(summary.importance for summary in old),
        last_used_at=max(summary.last_used_at for summary in old),
        created_at=min(summary.created_at for summary in old),
        started_at=min(summary.started_at for summary in old),
        ended_at=max(summary.ended_at for summary in old),
    )
    MemorySummary.objects.filter(pk__in=[summary.pk for summary in old]).delete()
    _restate(merged, excluded)
    _save(merged)


def _fill(summary: MemorySummary, session: Session, said: list[Message], excluded: Exclusions, is_last: bool) -> None:
    own = [each for each in said if each.role == Message.Role.CUSTOMER and each.pk not in excluded.hidden]
    summary.language = session.language or lexical.language_of(" ".join(each.text for each in own)) or "en"
    words = grammar.data(summary.language)["summary"]
    evidence = Evidence.objects.filter(message__in=said).select_related("memory").defer("memory__vector").order_by("pk")
    stated = {row.memory: row.message_id for row in evidence if row.memory and row.state == Evidence.State.CURRENT}
    lines = [
        Line(
            part=f"{memory.kind}s", text=f"{catalogue.label(memory.key, summary.language)}: {memory.value}", message=pk
        )
        for memory, pk in stated.items()
        if memory.scope == "user" and not memory.inferred
    ]
    told = {row.message_id for row in evidence if not (row.memory and row.memory.inferred)}
    lines += [
        Line(part="facts", text=words["said"].format(quote=_cut(each.text)), message=each.pk)
        for each in _quoted(own, told)
    ]
    lines += _order_lines(session, [each for each in said if each.pk not in excluded.hidden], words)
    if is_last and own and not session.imported:
        lines += _progress_lines(session, own[-1], words)
    summary.lines, summary.started_at, summary.ended_at = lines, said[0].sent_at, said[-1].sent_at
    summary.confidence = round(mean([0.8, *(memory.confidence for memory in stated)]), 3)
    summary.importance = 0.7 if any(line["part"] in ("constraints", "unfinished") for line in lines) else 0.5
    _restate(summary, excluded)


def _quoted(own: list[Message], told: set[int]) -> list[Message]:
    """Requests first, then the longest. What was told is there as a value, and health or belief is left out."""

    def weight(message: Message) -> tuple[bool, int]:
        return grammar.has("request", grammar.fold(message.text)), len(message.text)

    telling = {
        each.text: each
        for each in own
        if each.pk not in told
        and not (each.understood and NOT_A_REQUEST.issuperset(each.understood))
        and len(lexical.words(each.text)) > 1
        and not grammar.has("condition", grammar.fold(each.text))
    }
    return sorted(sorted(telling.values(), key=weight)[-QUOTES:], key=lambda each: each.pk)


def _order_lines(session: Session, said: list[Message], words: dict[str, str]) -> list[Line]:
    """Which orders came up, with their products and prices. Their status is the shop's to tell, never memory's."""
    named = {
        number: each.pk for each in reversed(said) for number in re.findall(r"[\w-]*\d[\w-]*", each.text, re.ASCII)
    }
    orders: QuerySet[Order] = Order.objects.filter(customer=session.customer_id, number__in=list(named)[-200:])
    return [
        Line(
            part="facts",
            text=words["order"].format(
                number=order.number,
                items=_cut(", ".join(item["name"] for item in order.items)),
                price=f"{order.total} {order.currency}",
            ),
            message=named[order.number],
        )
        for order in orders.order_by("pk")[:QUOTES]
    ]


def _progress_lines(session: Session, last: Message, words: dict[str, str]) -> list[Line]:
    def task(intent: str, order: str | None) -> str:
        return f"{words.get(intent, intent)} {order or ''}".strip()

    tickets = Ticket.objects.filter(customer=session.customer_id, session_id=session.pk).select_related("order")
    passed_on = [
        words["ticket"].format(task=task(each.kind, each.order.number if each.order else None), ticket=each.pk)
        for each in tickets.order_by("pk")
    ]
    left = [task(request.intent, request.order_id) for request in transitions.load(session).requests]
    left += [words["human"]] if session.handler == Session.Handler.WAITING else []
    parts = (("facts", passed_on), ("unfinished", left))
    return [Line(part=part, text=text, message=last.pk) for part, texts in parts for text in texts]


def _restate(summary: MemorySummary, excluded: Exclusions) -> None:
    """Lines from a forgotten message go for good. Those from a masked one stay, unshown, to be restored."""
    gone = excluded.hidden - excluded.masked
    summary.lines = [line for line in summary.lines if line["message"] not in gone]
    shown = [line for line in summary.lines if line["message"] not in excluded.hidden]
    titles = grammar.data(summary.language)["summary"]
    parts = {part: "; ".join(line["text"] for line in shown if line["part"] == part) for part in PARTS}
    summary.set_text("\n".join(f"{titles[part]} — {text}" for part, text in parts.items() if text))
    summary.source_ids = sorted({line["message"] for line in shown})
    contradicted = not excluded.superseded.isdisjoint(summary.source_ids)
    summary.status = MemorySummary.Status.SUPERSEDED if contradicted else MemorySummary.Status.ACTIVE


def _save(summary: MemorySummary) -> None:
    if summary.lines:
        summary.save()
    elif summary.pk:
        summary.delete()


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_QUOTE else re.sub(r"\[[^\]]*$", "", text[:LONGEST_QUOTE]) + "…"
