"""How near in meaning each row is to a query: the one place where recall differs between the two stacks.

On PostgreSQL, facts and summaries are searched with pgvector's cosine distance. Messages, which can be thousands and
whose every cosine the ranking needs, are compared in process, as everything is on SQLite.
"""

import numpy as np
from django.db import connection
from django.db.models import Func, IntegerField, Value
from pgvector.django import CosineDistance

from language import embeddings
from memory.models import MemorySummary, UserMemory
from memory.recall.corpus import FACT, KINDS, SUMMARY, Corpus


def in_database() -> bool:
    return connection.vendor == "postgresql"


def cosines(customer_id: int, corpus: Corpus, vector: np.ndarray | None, visible: np.ndarray) -> np.ndarray:
    """NaN for a row with no vector to compare."""
    found = corpus.cosines(vector)
    notes = np.flatnonzero(visible & corpus.of_kind(FACT, SUMMARY))
    if vector is not None and len(notes) and in_database():
        distances = _distances(customer_id, vector)
        found[notes] = [1 - distances.get(key, np.nan) for key in corpus.rows[["kind", "id"]][notes].tolist()]
    return found


def _distances(customer_id: int, vector: np.ndarray) -> dict[tuple[int, int], float]:
    """An exact scan of one customer's rows. An HNSW index would filter by customer afterwards, and could miss some."""
    size = Func("vector", function="vector_dims", output_field=IntegerField())
    facts, summaries = (
        table._base_manager.alias(size=size)
        .filter(customer=customer_id, vector_model=embeddings.model_name(), size=len(vector))
        .values_list(Value(KINDS.index(kind)), "pk", CosineDistance("vector", vector))
        for kind, table in ((FACT, UserMemory), (SUMMARY, MemorySummary))
    )
    return {(kind, pk): distance for kind, pk, distance in facts.union(summaries, all=True)}
