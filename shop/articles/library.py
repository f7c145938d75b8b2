"""The published passages, held in each process and read again whenever the table has changed."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import Count, Max, Q, QuerySet, Value

from language import embeddings, lexical
from language.ranking import TermIndex
from shop.articles import nearest
from shop.articles.models import Passage


@dataclass(frozen=True, eq=False)
class Library:
    """Parallel arrays, with a place for each passage."""

    ids: np.ndarray
    articles: np.ndarray
    languages: np.ndarray
    is_title: np.ndarray
    embedded: np.ndarray
    terms: TermIndex
    vectors: np.ndarray | None

    def similarities(self, vector: np.ndarray, likely: np.ndarray) -> np.ndarray:
        """Each passage's cosine to `vector`. An index gives it only for the nearest and the `likely`, else 0."""
        cosines = np.zeros(len(self.ids), dtype=np.float32)
        if nearest.in_database():
            found = nearest.similarities(vector, self.ids[likely].tolist())
            cosines[:] = [found.get(pk, 0) for pk in self.ids.tolist()]
        elif self.vectors is not None and self.vectors.shape[1] == len(vector):
            cosines[self.embedded] = self.vectors @ vector
        return cosines


def current() -> Library:
    model = embeddings.model_name()
    return _read(model, _stamp(model)[0])


def _stamp(model: str) -> QuerySet[Passage, tuple[object, ...]]:
    """An edit replaces an article's passages, so these figures move with every change."""
    figures = {"all": Count("pk"), "last": Max("pk"), "edited": Max("article__updated_at")}
    figures["embedded"] = Count("pk", filter=Q(vector_model=model))
    whole_table = Passage.objects.order_by().annotate(group=Value(1)).values("group")
    return whole_table.annotate(**figures).values_list(*figures)


@lru_cache(maxsize=1)
def _read(model: str, stamp: tuple[object, ...]) -> Library:
    passages = Passage.objects.select_related("article").defer("article__body").order_by("pk")
    rows = list(passages.defer("vector") if nearest.in_database() else passages)
    embedded = [bool(model) and row.vector_model == model for row in rows]
    vectors = [] if nearest.in_database() else [row.vector for row, has in zip(rows, embedded, strict=True) if has]
    return Library(
        ids=np.array([row.pk for row in rows]),
        articles=np.array([row.article_id for row in rows]),
        languages=np.array([row.article.language for row in rows]),
        is_title=np.array([not row.text for row in rows]),
        embedded=np.array(embedded),
        terms=TermIndex.of([lexical.terms(f"{row.article.title}\n{row.text}") for row in rows]),
        vectors=np.array(vectors, dtype=np.float32) if vectors else None,
    )
