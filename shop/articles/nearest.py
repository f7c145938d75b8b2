"""Passages by meaning on PostgreSQL. The embedded stack compares vectors in process."""

from collections.abc import Collection

import numpy as np
from django.db.models import QuerySet

from language import embeddings
from shop import hnsw
from shop.articles.models import Passage


def similarities(vector: np.ndarray, also: Collection[int]) -> dict[int, float]:
    """The cosine of the nearest passages, and of those in `also`, by id."""
    rows = by_distance(vector)
    return {pk: 1 - distance for pk, distance in [*rows[: hnsw.NEIGHBOURS], *rows.filter(pk__in=also).order_by("pk")]}


def by_distance(vector: np.ndarray) -> QuerySet[Passage, tuple[int, float]]:
    return hnsw.by_distance(Passage.objects.filter(vector_model=embeddings.model_name()), vector)
