"""Nearest vectors on PostgreSQL, for a model with the columns `vector` and `vector_model`."""

from typing import Any

import numpy as np
from django.db import connection
from django.db.models import BooleanField, Model, QuerySet
from django.db.models.expressions import RawSQL

NEIGHBOURS = 40  # pgvector's default `hnsw.ef_search`: a scan of the index gives no more.
MOST_INDEXED_DIMENSIONS = 2000


def available() -> bool:
    return connection.vendor == "postgresql"


def ensure_index(model: type[Model], prefix: str, dimensions: int) -> None:
    """The column takes vectors of any size and HNSW takes one, so each size has a partial index."""
    if not available() or dimensions > MOST_INDEXED_DIMENSIONS:
        return
    name, table = f"{prefix}_by_meaning_{dimensions:d}", model._meta.db_table
    with connection.cursor() as cursor:
        if name not in connection.introspection.get_constraints(cursor, table):
            connection.check_constraints()  # An index cannot be made while deferred checks are pending.
            cursor.execute(
                f"CREATE INDEX {name} ON {table} USING hnsw ((vector::vector({dimensions:d})) vector_cosine_ops)"
                f" WHERE vector_dims(vector) = {dimensions:d}"
            )


def by_distance(rows: QuerySet[Any], vector: np.ndarray) -> QuerySet[Any, tuple[int, float]]:
    """Ids with their cosine distance, nearest first."""
    size = len(vector)
    distance = RawSQL(f"vector::vector({size:d}) <=> %s::vector", [str(vector.tolist())])
    of_this_size = RawSQL(f"vector_dims(vector) = {size:d}", [], output_field=BooleanField())
    return rows.filter(of_this_size).annotate(distance=distance).order_by("distance").values_list("pk", "distance")
