"""The messages that must not bring back something forgotten, masked or superseded."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from customers.models import Customer
from memory import grammar
from memory.models import Evidence, MemoryCandidate, Statement, UserMemory
from sessions_app.models import Message

State = Evidence.State


@dataclass(frozen=True)
class Exclusions:
    """Message ids. Each set includes the replies to its messages."""

    withdrawn: frozenset[int]  # forgotten, deleted or masked: out of prompts too
    hidden: frozenset[int]  # out of recall: the withdrawn ones, and those that were never to be remembered
    masked: frozenset[int]  # hidden only until a memory is unmasked
    outdated: frozenset[int]  # the superseded ones, and those whose unconfirmed value differs from the one in use
    superseded: frozenset[int]


def of(customer: Customer | int) -> Exclusions:
    ids: defaultdict[str, set[int]] = defaultdict(set)
    for state, status, *messages in _marks(customer if isinstance(customer, int) else customer.pk):
        ids[status if status == UserMemory.Status.MASKED else state].update(filter(None, messages))
    gone = ids[State.WITHDRAWN] | ids[State.UNUSED]
    return Exclusions(
        withdrawn=frozenset(ids[State.WITHDRAWN] | ids[UserMemory.Status.MASKED]),
        hidden=frozenset(gone | ids[UserMemory.Status.MASKED]),
        masked=frozenset(ids[UserMemory.Status.MASKED] - gone),
        outdated=frozenset(ids[State.OUTDATED] | ids[State.HELD]),
        superseded=frozenset(ids[State.OUTDATED]),
    )


def _marks(customer_id: int) -> QuerySet[Evidence, tuple[Any, ...]]:
    same_key = {"customer": customer_id, "key": OuterRef("key")}
    planned = MemoryCandidate.objects.filter(reason=MemoryCandidate.Reason.PLANNED, **same_key)
    doubted = Q(state=State.HELD) & Exists(UserMemory.objects.filter(**same_key)) & ~Exists(planned)
    masked = Q(memory__status=UserMemory.Status.MASKED)
    rows = Evidence.objects.filter(
        masked | doubted | Q(state__in=[State.WITHDRAWN, State.UNUSED, State.OUTDATED]), customer=customer_id
    )
    return rows.values_list("state", "memory__status", "message", "message__reply")


def mark(
    customer_id: int, message_ids: Iterable[int], state: str, key: str = "", memory: UserMemory | None = None
) -> None:
    Evidence.objects.bulk_create(
        Evidence(customer_id=customer_id, message_id=each, state=state, key=key, memory=memory) for each in message_ids
    )


def echoes(customer_id: int, statement: Statement, *, shop_side_only: bool = False) -> list[int]:
    """Messages that repeat a value, as "your size is 42" does. The 42 inside an order number does not count."""
    if statement.attribute.name in ("language", "writing_style"):
        return []  # their values are codes, which nobody says
    messages = Message.objects.filter(customer=customer_id, text__icontains=statement.value)
    if shop_side_only:
        messages = messages.exclude(role=Message.Role.CUSTOMER).filter(sent_at__gte=statement.stated_at)
    alone = re.compile(
        rf"(?<![a-z0-9'’])(?<!\d[.:]){re.escape(grammar.fold(statement.value))}(?![a-z0-9]|[.:]\d)", re.I
    )
    return [pk for pk, text in messages.values_list("pk", "text") if alone.search(grammar.fold(text))]
