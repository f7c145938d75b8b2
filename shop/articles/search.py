"""Find the help articles that answer a question, or admit that none does."""

from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from language import embeddings, lexical, ranking
from shop.articles import library
from shop.articles.models import Passage

WORDS_WEIGHT = 0.8
FLOOR = 0.7
FLOOR_BY_WORDS = 0.5  # The share of the question that a passage must hold when it has no vector to compare.
RUNNER_UP_MARGIN = 0.2
LIKELY_BY_WORDS = 20
WHOLE_ARTICLE_BYTES = 1200


@dataclass(frozen=True)
class Hit:
    """`answer` is the passage to quote. `text` is the whole article when that is short, else the same passage."""

    article_id: int
    title: str
    text: str
    score: float
    answer: str


def search(query: str, *, language: str, k: int = 3, following: str = "") -> list[Hit]:
    """The best articles first. One in another language is offered only when none in `language` is relevant."""
    if following and (hits := search(f"{following} {query}", language=language, k=k)):
        return hits
    shelf = library.current()
    keys = ranking.keys_of(lexical.terms(query))
    if not len(shelf.ids) or not len(keys):
        return []
    scores = _scores(shelf, query, keys)
    relevant = scores >= FLOOR
    if (relevant & (shelf.languages == language)).any():
        relevant &= shelf.languages == language
    relevant &= scores >= scores[relevant].max(initial=0) - RUNNER_UP_MARGIN
    places = np.flatnonzero(relevant)
    best_first = shelf.articles[places[np.argsort(-scores[places], kind="stable")]]
    return _hits(shelf, scores, list(dict.fromkeys(best_first.tolist()))[:k])


def pinned(article_id: int, query: str) -> list[Hit]:
    """The passage of one article that fits best."""
    shelf = library.current()
    if article_id not in shelf.articles:
        return []
    return _hits(shelf, _scores(shelf, query, ranking.keys_of(lexical.terms(query))), [article_id])


def _scores(shelf: library.Library, query: str, keys: np.ndarray) -> np.ndarray:
    words = ranking.coverage(shelf.terms.counts(keys))
    by_words_alone = words * FLOOR / FLOOR_BY_WORDS
    if not shelf.embedded.any() or (vector := embeddings.embed_one(query)) is None:
        return by_words_alone
    meaning = shelf.similarities(vector, likely=np.argsort(-words)[:LIKELY_BY_WORDS])
    return np.where(shelf.embedded, meaning + WORDS_WEIGHT * words, by_words_alone)


def _hits(shelf: library.Library, scores: np.ndarray, articles: list[int]) -> list[Hit]:
    best = {}
    for article in articles:
        own = shelf.articles == article
        quoted = np.where(own & ~shelf.is_title, scores, -np.inf).argmax()
        best[int(shelf.ids[quoted])] = round(float(scores[own].max()), 3)
    passages = {passage.pk: passage for passage in _passages(list(best))} if best else {}
    return [_hit(passages[pk], score) for pk, score in best.items() if pk in passages]


def _passages(ids: list[int]) -> QuerySet[Passage]:
    return Passage.objects.select_related("article").defer("vector").filter(pk__in=ids)


def _hit(passage: Passage, score: float) -> Hit:
    article = passage.article
    text = article.body if len(article.body.encode()) <= WHOLE_ARTICLE_BYTES else passage.text
    return Hit(article.pk, article.title, text, score, passage.text)
