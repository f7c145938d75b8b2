"""What the rest of the product reads from memory."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.db.models import Case, F, Q, When
from django.db.models.functions import Least
from django.utils import timezone

from customers.models import Customer
from memory import extraction, learning
from memory.catalogue import label, split
from memory.models import MemorySummary, PastValue, Statement, UserMemory
from sessions_app.models import Session

__all__ = ["Fact", "believed_on", "current", "label", "mark_used", "reply_style"]

SESSIONS_FOR_PROMOTION = 3
PROMOTION = 0.1


@dataclass(frozen=True)
class Fact:
    id: int
    key: str
    value: str
    kind: str = "fact"
    subject: str = "self"
    hard: bool = False
    sensitive: bool = False
    confidence: float = 1.0
    importance: float = 0.5
    source_message_id: int | None = None
    told: bool = True  # false if "you told me" would be untrue: staff edited it, a request taught it, or it aged

    @classmethod
    def of(cls, row: Statement) -> "Fact":
        """A value that is not remembered yet has the id 0."""
        kept = row if isinstance(row, UserMemory) else None
        return cls(
            id=kept.pk if kept else 0,
            key=row.key,
            value=row.value_today,
            kind=row.attribute.kind,
            subject=split(row.key)[0],
            hard=bool(kept and kept.hard),
            sensitive=row.sensitive,
            confidence=row.confidence,
            importance=kept.importance if kept else row.attribute.importance,
            source_message_id=row.source_message_id,
            told=row.told and row.value_today == row.value,
        )


def current(customer: Customer, session: Session | None = None) -> list[Fact]:
    """The most important first. It reads any statement that the worker has not, so it never lags."""
    if not customer.memory_enabled:
        return []
    learning.catch_up_on_statements(customer.pk, pending=False)  # a turn remembers its own message
    memories = UserMemory.objects.usable(customer, session).defer("vector", "text")
    return [Fact.of(memory) for memory in memories.order_by("-hard", "-importance", "-confirmed_at", "pk")]


def believed_on(customer: Customer, moment: datetime) -> list[Statement]:
    """What we would have said at that moment, less anything masked or deleted since."""
    memories = UserMemory.objects.of(customer).filter(session=None)
    masked = memories.filter(status=UserMemory.Status.MASKED).values("key")
    then = Q(stated_at__lte=moment) & (Q(valid_until=None) | Q(valid_until__gt=moment)) & ~Q(key__in=masked)
    past = PastValue.objects.filter(then, customer=customer, replaced_at__gt=moment).order_by("stated_at")
    return list({row.key: row for row in (*past, *memories.filter(then))}.values())


def reply_style(facts: Iterable[Fact]) -> Literal["brief", "detailed"] | None:
    """The style that the customer asked for, or else the one in which they write."""
    values = {fact.key: fact.value for fact in facts}
    style = values.get("self.reply_style") or values.get("self.writing_style")
    return extraction.reply_style(style) if style else None


def mark_used(customer: Customer, ids: Collection[int], session: Session, summary_ids: Collection[int] = ()) -> None:
    """For what a reply used, not all that was recalled. Use restarts decay, and in several chats adds importance."""
    used = {"use_count": F("use_count") + 1, "last_used_at": timezone.now()}
    if ids:
        first_use = ~Q(last_session=session.pk)
        promoted = first_use & Q(sessions_used__gte=SESSIONS_FOR_PROMOTION - 1)
        UserMemory.objects.of(customer).filter(pk__in=ids).update(
            importance=Least(F("importance") + Case(When(promoted, then=PROMOTION), default=0.0), 1.0),
            sessions_used=F("sessions_used") + Case(When(first_use, then=1), default=0),
            last_session=session.pk,
            **used,
        )
    if summary_ids:
        MemorySummary.objects.of(customer).filter(pk__in=summary_ids).update(**used)
