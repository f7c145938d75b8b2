"""Read a customer's messages, facts and summaries from the database, as entries for a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Max, QuerySet, Sum
from django.utils import timezone

from customers.models import Customer
from language import embeddings
from memory import decay
from memory.models import MemorySummary, UserMemory
from memory.recall import similarity
from memory.recall.corpus import FACT, MESSAGE, SUMMARY, Entry
from memory.recall.models import MessageVector
from sessions_app.models import Message


@dataclass(frozen=True)
class Stamp:
    """Changes whenever any process changes what can be recalled.

    Writes for a customer queue on one lock, so ids appear in order; a message is never edited.
    """

    last_message: int
    sum_of_ids: int
    last_vector: int
    memory_revision: object
    model: str


def stamp(customer: Customer) -> Stamp:
    own = Customer.objects.filter(pk=customer.pk).values_list(
        "memory_progress__last_vector", "memory_progress__revision"
    )
    rows = own.annotate(Max("messages__id"), Sum("messages__id"))
    last_vector, revision, last_message, sum_of_ids = next(iter(rows), (0, None, 0, 0))
    return Stamp(last_message or 0, int(sum_of_ids or 0), last_vector or 0, revision, embeddings.model_name())


def messages(customer: Customer, until: Stamp, since: Stamp | None = None) -> list[Entry]:
    """With `since`, only those that were stored or embedded after it."""
    rows: Iterable[tuple[Any, ...]]
    if since:
        rows = _changed(customer.pk, since.last_message, since.last_vector, until.last_message)
    else:
        rows = _latest(Message.objects.filter(customer=customer), until.last_message)
    return [
        Entry(MESSAGE, pk, text, at, vector if model == until.model else None, session, role, speaker)
        for pk, text, at, session, role, speaker, vector, model in rows
    ]


def _changed(customer_id: int, after_message: int, after_vector: int, until: int) -> QuerySet[Message, tuple[Any, ...]]:
    stored = Message.objects.filter(customer=customer_id, pk__gt=after_message).values("pk")
    embedded = MessageVector.objects.filter(customer=customer_id, pk__gt=after_vector).values("message")
    return _latest(Message.objects.filter(pk__in=stored.union(embedded)), until)


def _latest(rows: QuerySet[Message], until: int) -> QuerySet[Message, tuple[Any, ...]]:
    columns = ("pk", "text", "sent_at", "session", "role", "speaker", "embedding__vector", "embedding__vector_model")
    return rows.filter(pk__lte=until).order_by("-pk").values_list(*columns)[: settings.RECALL_MESSAGES]


def notes(customer: Customer, until: Stamp) -> list[Entry]:
    """Their vectors stay in the database if they are searched there."""
    unread = ["vector"] * similarity.in_database()
    facts = UserMemory.objects.usable(customer).defer(*unread)
    summaries = MemorySummary.objects.of(customer).exclude(text="").defer("lines", *unread)
    model = "" if unread else until.model
    return [_note(FACT, row, model) for row in facts] + [_note(SUMMARY, row, model) for row in summaries]


def _note(kind: str, row: UserMemory | MemorySummary, model: str) -> Entry:
    return Entry(
        kind,
        row.pk,
        row.text,
        at=row.ended_at if isinstance(row, MemorySummary) else row.confirmed_at,
        vector=row.vector if model and row.vector_model == model else None,
        strength=decay.strength(row, timezone.now()),
        superseded=row.status == "superseded",
    )
