"""The published passages, held in each process and brought up to date, by one thread, when the table has changed."""

import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Count, Max, Subquery

from language import embeddings, lexical
from language.ranking import TermIndex
from shop import hnsw
from shop.articles import nearest
from shop.articles.models import Article, Passage

LARGE = 1000  # passages: a larger library is updated in the background, and its old copy is served meanwhile
ROWS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Library:
    """Parallel arrays, with a place for each passage. `vectors` has a row for each that is `embedded`."""

    ids: np.ndarray
    articles: np.ndarray
    languages: np.ndarray
    is_title: np.ndarray
    embedded: np.ndarray
    terms: TermIndex
    vectors: np.ndarray | None
    edited: tuple[Any, ...] = ()
    model: str = ""
    stamp: tuple[Any, ...] = ()

    def similarities(self, vector: np.ndarray, likely: np.ndarray) -> np.ndarray:
        """Each passage's cosine to `vector`. An index gives it only for the nearest and the `likely`, else 0."""
        cosines = np.zeros(len(self.ids), dtype=np.float32)
        if hnsw.available():
            found = nearest.similarities(vector, self.ids[likely].tolist())
            places = np.flatnonzero(np.isin(self.ids, list(found)))
            cosines[places] = [found[pk] for pk in self.ids[places].tolist()]
        elif self.vectors is not None and self.vectors.shape[1] == len(vector):
            cosines[self.embedded] = self.vectors @ vector
        return cosines


_NO_ROWS, _NO_FLAGS = np.zeros(0, np.int64), np.zeros(0, bool)
_EMPTY = Library(_NO_ROWS, _NO_ROWS, np.zeros(0, str), _NO_FLAGS, _NO_FLAGS, TermIndex.of([]), None)
_updating = threading.Lock()
_held: Library | None = None


def current() -> Library:
    held, model, stamp = _held, embeddings.model_name(), _stamp()
    if held and (held.model, held.stamp) == (model, stamp):
        return held
    if held is None or sum(count for _, count, *_ in stamp) <= LARGE:
        with _updating:
            return _update(model, stamp)
    if _updating.acquire(blocking=False):
        threading.Thread(target=_update_and_release, args=[model, stamp], name="library", daemon=True).start()
    return held if held.model == model else replace(held, embedded=np.zeros(len(held.ids), bool), vectors=None)


def _stamp() -> tuple[Any, ...]:
    """Read from indexes alone. An edit replaces an article's passages, so these figures move with every change."""
    edited = Subquery(Article.objects.order_by("-updated_at").values("updated_at")[:1])
    by_model = Passage.objects.values("vector_model").annotate(count=Count("pk"), last=Max("pk"), edited=edited)
    return tuple(by_model.order_by("vector_model").values_list("vector_model", "count", "last", "edited"))


def _update_and_release(model: str, stamp: tuple[Any, ...]) -> None:
    try:
        _update(model, stamp)
    finally:
        _updating.release()
        connection.close()


def _update(model: str, stamp: tuple[Any, ...]) -> Library:
    global _held
    if _held is None or (_held.model, _held.stamp) != (model, stamp):
        _held = replace(_with_vectors(_with_words(_held or _EMPTY), _held or _EMPTY, model), stamp=stamp)
    return _held


def _with_words(old: Library) -> Library:
    """Only the passages that are new are read and split into terms."""
    edited = dict(Passage.objects.order_by("article").values_list("pk", "article__updated_at"))
    kept = np.array([edited.get(pk) == at for pk, at in zip(old.ids.tolist(), old.edited, strict=True)], bool)
    new = _rows(edited.keys() - old.ids[kept].tolist(), "article", "article__language", "article__title", "text")
    ids = np.concatenate([old.ids[kept], np.array([row[0] for row in new], np.int64)])
    return replace(
        _EMPTY,
        ids=ids,
        articles=np.concatenate([old.articles[kept], np.array([row[1] for row in new], np.int64)]),
        languages=np.concatenate([old.languages[kept], np.array([row[2] for row in new], str)]),
        is_title=np.concatenate([old.is_title[kept], np.array([not row[4] for row in new], bool)]),
        terms=old.terms.revised(kept, TermIndex.of([lexical.terms(f"{title}\n{text}") for *_, title, text in new])),
        edited=tuple(edited[pk] for pk in ids.tolist()),
    )


def _with_vectors(words: Library, old: Library, model: str) -> Library:
    ids = words.ids.tolist()
    wanted = set(Passage.objects.filter(vector_model=model).values_list("pk", flat=True)) if model else set()
    if hnsw.available():
        return replace(words, embedded=np.array([pk in wanted for pk in ids], bool), model=model)
    vectors = {}
    if old.model == model and old.vectors is not None:
        same = set(zip(ids, words.edited, strict=True)) & set(zip(old.ids.tolist(), old.edited, strict=True))
        unchanged = {pk for pk, _ in same} & wanted
        vectors = {
            pk: row for pk, row in zip(old.ids[old.embedded].tolist(), old.vectors, strict=True) if pk in unchanged
        }
    fresh = _rows(wanted - vectors.keys(), "vector", "vector_model")
    vectors |= {pk: vector for pk, vector, its_model in fresh if its_model == model}
    rows = [vectors[pk] for pk in ids if pk in vectors]
    embedded = np.array([pk in vectors for pk in ids], bool)
    return replace(words, embedded=embedded, vectors=np.array(rows, np.float32) if rows else None, model=model)


def _rows(ids: set[int], *columns: str) -> list[tuple[Any, ...]]:
    ordered = sorted(ids)
    parts = (ordered[at : at + ROWS_AT_ONCE] for at in range(0, len(ordered), ROWS_AT_ONCE))
    passages = Passage.objects.order_by("pk").values_list("pk", *columns)
    return [row for part in parts for row in passages.filter(pk__in=part)]
