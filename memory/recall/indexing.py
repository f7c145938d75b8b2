"""Give a customer's messages, facts and summaries vectors of the present model."""

import enum
from collections.abc import Sequence

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from customers import identity
from language import embeddings
from memory import exclusions, revisions
from memory.models import MemoryProgress, MemorySummary, UserMemory
from memory.recall.models import IndexStatus, MessageVector
from sessions_app.models import Message

BATCH = 128
FEW = 32  # A chat's new messages stay encoded for its summary to read; an import's would only crowd them out.

Note = UserMemory | MemorySummary


class Progress(enum.Enum):
    DONE = enum.auto()
    MORE_TO_DO = enum.auto()
    NO_MODEL = enum.auto()


def advance(customer_id: int) -> Progress:
    """One batch, newest first, so that a long history holds up no other work."""
    model = embeddings.model_name()
    excluded = exclusions.of(customer_id)
    unwanted = excluded.hidden - excluded.masked  # Forgotten, or never to be remembered: no vector is kept.
    notes, messages = _waiting(customer_id, model, unwanted) if model else ([], [])
    texts = [note.text for note in notes] + [text for _, text in messages]
    vectors = embeddings.embed(texts, keep=len(texts) <= FEW)
    progress = Progress.MORE_TO_DO if len(texts) >= BATCH else Progress.DONE
    with transaction.atomic():
        if not identity.lock(customer_id).memory_enabled:
            IndexStatus.objects.filter(pk=customer_id).delete()
            return Progress.DONE
        if unwanted:
            MessageVector.objects.filter(message__in=unwanted).delete()
        if vectors is None:
            progress = Progress.NO_MODEL
        else:
            _store_notes(customer_id, notes, vectors[: len(notes)], model)
            _store_messages(customer_id, [pk for pk, _ in messages], vectors[len(notes) :], model)
        status = IndexStatus(customer_id=customer_id, vector_model=model if progress is Progress.DONE else "")
        IndexStatus.objects.bulk_create(
            [status], update_conflicts=True, unique_fields=["customer"], update_fields=["vector_model"]
        )
    return progress


def customers_behind() -> QuerySet[IndexStatus, int]:
    """The ids of those whose vectors are missing or another model's."""
    behind = IndexStatus.objects.exclude(vector_model=embeddings.model_name()).filter(customer__erasing_since=None)
    return behind.order_by("pk").values_list("pk", flat=True)


def _waiting(customer_id: int, model: str, unwanted: frozenset[int]) -> tuple[list[Note], list[tuple[int, str]]]:
    own = {"customer_id": customer_id, "customer__memory_enabled": True}
    notes: list[Note] = []
    for table in (UserMemory, MemorySummary):
        notes += table._base_manager.filter(**own).exclude(vector_model=model).exclude(text="")[:BATCH]
    messages = Message.objects.filter(**own).exclude(embedding__vector_model=model).exclude(pk__in=unwanted)
    # The assistant's replies are mostly the same few sentences. They are found by their words, and by their question.
    messages = messages.exclude(role=Message.Role.ASSISTANT, external_id="")
    return notes, list(messages.order_by("-pk").values_list("pk", "text")[:BATCH])


def _store_notes(customer_id: int, notes: Sequence[Note], vectors: np.ndarray, model: str) -> None:
    for note, vector in zip(notes, vectors, strict=True):
        unchanged = type(note)._base_manager.filter(pk=note.pk, text=note.text)
        unchanged.update(vector=vector, vector_model=model)
    if notes:
        revisions.advance(customer_id)


def _store_messages(customer_id: int, ids: Sequence[int], vectors: np.ndarray, model: str) -> None:
    surviving = set(Message.objects.filter(pk__in=ids, customer_id=customer_id).values_list("pk", flat=True))
    MessageVector.objects.filter(message__in=surviving).delete()
    stored = MessageVector.objects.bulk_create(
        MessageVector(message_id=pk, customer_id=customer_id, vector=vector, vector_model=model)
        for pk, vector in zip(ids, vectors, strict=True)
        if pk in surviving
    )
    if stored:
        progress = MemoryProgress(customer_id=customer_id, last_vector=max(each.pk for each in stored))
        MemoryProgress.objects.bulk_create(
            [progress], update_conflicts=True, unique_fields=["customer"], update_fields=["last_vector"]
        )
