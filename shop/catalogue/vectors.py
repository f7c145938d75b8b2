"""Products by meaning: through HNSW on PostgreSQL, and compared in the process on the embedded stack."""

import threading
import uuid
from collections.abc import Collection

import numpy as np
from cachetools import LRUCache, cached
from django.db import transaction
from django.db.models import QuerySet

from language import embeddings
from shop import hnsw
from shop.catalogue import index
from shop.models import Product

BATCH = 64
# Then the job makes way for others, and searches get the vectors so far.
BATCHES_IN_A_RUN = 30
EMBEDDED_CHARACTERS = 400
READ_AT_ONCE = 900

# By product: what its vector was made from, and the vector.
_read: dict[int, tuple[object, np.ndarray]] = {}


def unembedded() -> QuerySet[Product]:
    model = embeddings.model_name()
    return Product.objects.filter(published=True).exclude(vector_model=model) if model else Product.objects.none()


def embed_some() -> bool:
    """Gives products a vector of the present model, and says whether more may be waiting."""
    model = embeddings.model_name()
    waiting = list(unembedded().defer("vector").order_by("pk")[: BATCH * BATCHES_IN_A_RUN])
    done = 0
    while (batch := waiting[done : done + BATCH]) and (vectors := embeddings.embed([*map(_text, batch)])) is not None:
        hnsw.ensure_index(Product, "products", vectors.shape[1])
        with transaction.atomic():
            for product, vector in zip(batch, vectors, strict=True):
                unchanged = Product.objects.filter(pk=product.pk, terms=product.terms)
                unchanged.update(vector=vector, vector_model=model)
        done += len(batch)
    if done:
        index.expire("vectors")
    return done == BATCH * BATCHES_IN_A_RUN


def similarities(vector: np.ndarray, also: Collection[int], version: uuid.UUID) -> dict[int, float]:
    """The cosine of the nearest products, and of those in `also`, by id. One with no vector yet is left out."""
    model = embeddings.model_name()
    if hnsw.available():
        rows = hnsw.by_distance(Product.objects.filter(vector_model=model, published=True), vector)
        found = [*rows[: hnsw.NEIGHBOURS], *rows.filter(pk__in=also).order_by("pk")]
        return {pk: 1 - distance for pk, distance in found}
    ids, matrix = _matrix(model, len(vector), version)
    cosines = matrix @ vector
    places = np.union1d(np.argsort(-cosines)[: hnsw.NEIGHBOURS], np.flatnonzero(np.isin(ids, list(also))))
    return dict(zip(ids[places].tolist(), cosines[places].tolist(), strict=True))


@cached(LRUCache(1), condition=threading.Condition())
def _matrix(model: str, size: int, _version: uuid.UUID) -> tuple[np.ndarray, np.ndarray]:
    """Reading vectors is slow, so only those of new or reworded products are read again."""
    embedded = Product.objects.filter(vector_model=model)
    marks = {pk: (model, size, hash(terms)) for pk, terms in embedded.values_list("pk", "terms").iterator()}
    known = {pk: row for pk, (mark, row) in _read.copy().items() if marks.get(pk) == mark}
    missing = [pk for pk in marks if pk not in known]
    for start in range(0, len(missing), READ_AT_ONCE):
        batch = embedded.filter(pk__in=missing[start : start + READ_AT_ONCE])
        known |= {pk: np.asarray(vector, dtype=np.float32) for pk, vector in batch.values_list("pk", "vector")}
    _read.clear()
    _read.update({pk: (marks[pk], row) for pk, row in known.items()})
    rows = {pk: row for pk, row in known.items() if row.shape == (size,)}
    return np.array(list(rows), dtype=np.int64), np.array(list(rows.values()), dtype=np.float32).reshape(-1, size)


def _text(product: Product) -> str:
    facts = ", ".join(product.attributes.values())
    return ". ".join(filter(None, [product.name, product.description[:EMBEDDED_CHARACTERS], facts]))
