"""Passages by meaning on PostgreSQL, through an HNSW index. The embedded stack compares vectors in process."""

from collections.abc import Collection

import numpy as np
from django.db import connection
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from language import embeddings
from shop.articles.models import Passage

NEIGHBOURS = 40  # pgvector's default `hnsw.ef_search`: a scan of the index gives no more.
MOST_INDEXED_DIMENSIONS = 2000


def in_database() -> bool:
    return connection.vendor == "postgresql"


def ensure_index(dimensions: int) -> None:
    """The column takes vectors of any size and HNSW takes one, so each size has a partial index."""
    if not in_database() or dimensions > MOST_INDEXED_DIMENSIONS:
        return
    name, table = f"passages_by_meaning_{dimensions:d}", Passage._meta.db_table
    with connection.cursor() as cursor:
        if name not in connection.introspection.get_constraints(cursor, table):
            connection.check_constraints()  # An index cannot be made while deferred checks are pending.
            cursor.execute(
                f"CREATE INDEX {name} ON {table} USING hnsw ((vector::vector({dimensions:d})) vector_cosine_ops)"
                f" WHERE vector_dims(vector) = {dimensions:d}"
            )


def similarities(vector: np.ndarray, also: Collection[int]) -> dict[int, float]:
    """The cosine of the nearest passages, and of those in `also`, by id."""
    rows = by_distance(vector)
    return {pk: 1 - distance for pk, distance in [*rows[:NEIGHBOURS], *rows.filter(pk__in=also).order_by("pk")]}


def by_distance(vector: np.ndarray) -> QuerySet[Passage, tuple[int, float]]:
    size = len(vector)
    distance = RawSQL(f"vector::vector({size:d}) <=> %s::vector", [str(vector.tolist())])
    of_this_size = RawSQL(f"vector_dims(vector) = {size:d}", [], output_field=BooleanField())
    rows = Passage.objects.filter(of_this_size, vector_model=embeddings.model_name())
    return rows.annotate(distance=distance).order_by("distance").values_list("pk", "distance")
