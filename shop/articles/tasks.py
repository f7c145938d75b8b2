from celery import shared_task
from django.db import transaction
from django.db.models import QuerySet

from jobs.queue import JobTask, PeriodicTask
from language import embeddings
from shop import hnsw
from shop.articles.models import Passage

BATCH = 64


@shared_task(base=JobTask, name="articles.embed")
def embed_passages(ref: str) -> None:
    """Give every passage a vector of the present model."""
    done = 0
    while batch := list(unembedded().filter(pk__gt=done).select_related("article").order_by("pk")[:BATCH]):
        model, done = embeddings.model_name(), batch[-1].pk
        vectors = embeddings.embed([f"{passage.article.title}\n{passage.text}".strip() for passage in batch])
        if vectors is None:
            return
        hnsw.ensure_index(Passage, "passages", vectors.shape[1])
        with transaction.atomic():
            for passage, vector in zip(batch, vectors, strict=True):
                Passage.objects.filter(pk=passage.pk).update(vector=vector, vector_model=model)


@shared_task(base=PeriodicTask)
def catch_up() -> None:
    """After a change of model, or a spell without one."""
    if unembedded().exists():
        embed_passages.enqueue()


def unembedded() -> QuerySet[Passage]:
    model = embeddings.model_name()
    return Passage.objects.exclude(vector_model=model) if model else Passage.objects.none()
