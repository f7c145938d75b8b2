"""Read a customer's messages, facts and summaries from the database, as entries for a corpus."""

from dataclasses import dataclass

from django.conf import settings
from django.db import connection
from django.db.models.expressions import RawSQL
from django.utils import timezone

from customers.models import Customer
from language import embeddings
from memory import decay
from memory.models import MemoryProgress, MemorySummary, UserMemory
from memory.recall.corpus import FACT, MESSAGE, SUMMARY, Entry
from memory.recall.models import MessageVector
from sessions_app.models import Message

# Every turn runs these, and the ORM takes several times longer to build them than the database to run them.
_STAMP = f"""
    SELECT COALESCE(MAX(id), 0), COALESCE(SUM(id), 0),
        (SELECT COALESCE(MAX(id), 0) FROM {MessageVector._meta.db_table} WHERE customer_id = %(customer)s),
        (SELECT revision FROM {MemoryProgress._meta.db_table} WHERE customer_id = %(customer)s)
    FROM {Message._meta.db_table} WHERE customer_id = %(customer)s
"""
_NEW_IDS = f"""
    SELECT id FROM {Message._meta.db_table} WHERE customer_id = %s AND id > %s
    UNION SELECT message_id FROM {MessageVector._meta.db_table} WHERE customer_id = %s AND id > %s
"""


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
    with connection.cursor() as cursor:
        cursor.execute(_STAMP, {"customer": customer.pk})
        last_message, sum_of_ids, last_vector, revision = cursor.fetchone()
    return Stamp(last_message, int(sum_of_ids), last_vector, revision, embeddings.model_name())


def messages(customer: Customer, until: Stamp, since: Stamp | None = None) -> list[Entry]:
    """With `since`, only those that were stored or embedded after it."""
    if since:
        new = RawSQL(_NEW_IDS, [customer.pk, since.last_message, customer.pk, since.last_vector])
        rows = Message.objects.filter(pk__in=new, pk__lte=until.last_message)
    else:
        rows = Message.objects.filter(customer=customer, pk__lte=until.last_message)
    columns = ("pk", "text", "sent_at", "session", "role", "speaker", "embedding__vector", "embedding__vector_model")
    latest = rows.order_by("-pk").values_list(*columns)[: settings.RECALL_MESSAGES]
    return [
        Entry(MESSAGE, pk, text, at, vector if model == until.model else None, session, role, speaker)
        for pk, text, at, session, role, speaker, vector, model in latest
    ]


def notes(customer: Customer, until: Stamp) -> list[Entry]:
    facts = [_note(FACT, row, until.model) for row in UserMemory.objects.usable(customer)]
    return facts + [_note(SUMMARY, row, until.model) for row in MemorySummary.objects.of(customer).exclude(text="")]


def _note(kind: str, row: UserMemory | MemorySummary, model: str) -> Entry:
    return Entry(
        kind,
        row.pk,
        row.text,
        at=row.ended_at if isinstance(row, MemorySummary) else row.confirmed_at,
        vector=row.vector if row.vector_model == model else None,
        strength=decay.strength(row, timezone.now()),
        superseded=row.status == "superseded",
    )
