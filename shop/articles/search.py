"""Find the help articles that answer a question, or admit that none does."""

from dataclasses import dataclass, replace

import numpy as np
from django.conf import settings

from language import embeddings, lexical, ranking
from shop.articles import aspects, library
from shop.articles.models import Passage

WORDS_WEIGHT = 0.6
FLOOR = 0.67
CHINESE_HANDICAP = 0.05  # The model finds unrelated Chinese texts more alike than English ones.
FLOOR_BY_WORDS = 0.5  # The share of the question that a passage must hold when it has no vector to compare.
RUNNER_UP_MARGIN = 0.2
RELATED_WORD = 0.6  # The cosine below which a word of the question is foreign to a passage.
STRAY_WEIGHT = 0.6
MOST_WORDS = 40  # of a question, that are compared one by one
RELATED = 0.4  # The score of a passage that has to do with a question, though it may not answer it.
TOPIC_FLOOR = 0.55  # Within a topic less is needed than FLOOR.
NEW_TOPIC_MARGIN = 0.35  # A follow-up has left the topic if a passage outside it fits this much better.
CITED_BONUS = 0.15  # It lifts the article just cited from RELATED to TOPIC_FLOOR.
LONGEST_SUBJECT = 2  # A question with more words of meaning stands by itself.
LIKELY_BY_WORDS = 20
SHORTLIST = 5
WHOLE_ARTICLE_BYTES = 1200


@dataclass(frozen=True)
class Hit:
    """`answer` is the passage to quote. `text` is the whole article when that is short, else the same passage."""

    article_id: int
    title: str
    text: str
    score: float
    answer: str


def search(query: str, *, language: str, k: int = 3) -> list[Hit]:
    """The articles that answer it, best first."""
    if not aspects.subject(query):
        return []
    shelf, query = library.current(), aspects.with_return(query)
    found = _shortlist(shelf, _scores(shelf, query), language, FLOOR, k)
    checked = sorted((_less_stray_words(hit, query) for hit in found), key=lambda hit: -hit.score)
    return [hit for hit in checked if hit.score >= max(FLOOR, checked[0].score - RUNNER_UP_MARGIN)]


def likeliest(query: str, *, language: str) -> list[Hit]:
    """For staff to choose from: also the articles that are too far from the question to be quoted."""
    shelf = library.current()
    return _shortlist(shelf, _scores(shelf, query), language, RELATED, SHORTLIST)


def follow_up(query: str, earlier: str, cited: int) -> Hit | None:
    """The answer within the topic of an `earlier` question, which the article `cited` answered."""
    shelf = library.current()
    topic, subject = aspects.subject(aspects.with_return(earlier)), aspects.subject(query)
    if cited not in shelf.articles or len(subject.split()) > LONGEST_SUBJECT:
        return None
    is_cited = shelf.articles == cited
    language = shelf.languages[is_cited][0]
    on_topic = is_cited | (_scores(shelf, topic) >= TOPIC_FLOOR)
    if subject:
        own = _scores(shelf, subject)
        on_topic &= own >= max(RELATED, own[shelf.languages == language].max() - NEW_TOPIC_MARGIN)
        on_topic &= shelf.terms.counts(ranking.keys_of(lexical.terms(subject))).any(axis=0)
    together = _scores(shelf, f"{topic} {query}")
    # Related articles say much the same ("we pay the postage"). Their titles tell when each applies.
    together = (together + _of_titles(shelf, together)) / 2
    together[is_cited] = together[is_cited].clip(min=RELATED) + CITED_BONUS
    hits = _shortlist(shelf, np.where(on_topic, together, -np.inf), language, RELATED, SHORTLIST)
    hit = next((hit for hit in hits if aspects.are_given(query, hit.answer)), None)
    return hit if hit and _less_stray_words(hit, subject).score >= TOPIC_FLOOR else None


def pinned(article_id: int, query: str) -> list[Hit]:
    """The passage of one article that fits best."""
    shelf = library.current()
    return _hits(shelf, _scores(shelf, query), [article_id]) if article_id in shelf.articles else []


def _scores(shelf: library.Library, query: str) -> np.ndarray:
    """For each passage: how alike it is in meaning, and how much of the question it holds."""
    keys = ranking.keys_of(lexical.terms(query))
    if not len(shelf.ids) or not len(keys):
        return np.zeros(len(shelf.ids))
    words = ranking.coverage(shelf.terms.counts(keys))
    by_words_alone = words * FLOOR / FLOOR_BY_WORDS
    if not shelf.embedded.any() or (vector := embeddings.embed_one(query)) is None:
        return by_words_alone
    meaning = shelf.similarities(vector, likely=np.argsort(-words)[:LIKELY_BY_WORDS])
    # A title that is nearer than its text lifts it half way. Alone it is too short to trust.
    meaning = np.maximum(meaning, (meaning + _of_titles(shelf, meaning)) / 2)
    if lexical.language_of(query) == "zh":
        meaning -= CHINESE_HANDICAP * (shelf.languages == "zh")
    return np.where(shelf.embedded, meaning + WORDS_WEIGHT * words, by_words_alone)


def _of_titles(shelf: library.Library, scores: np.ndarray) -> np.ndarray:
    """For each passage, the score of its article's title."""
    by_article = np.zeros(shelf.articles.max() + 1)
    by_article[shelf.articles[shelf.is_title]] = scores[shelf.is_title]
    return by_article[shelf.articles]


def _shortlist(shelf: library.Library, scores: np.ndarray, language: str, floor: float, k: int) -> list[Hit]:
    """An article in another language is offered only when none in `language` comes near it."""
    scores = np.where(shelf.is_title, -np.inf, scores)
    own = shelf.languages == language
    if scores[own].max(initial=0) >= min(floor, scores.max(initial=0) - RUNNER_UP_MARGIN):
        scores = np.where(own, scores, -np.inf)
    places = np.flatnonzero(scores >= floor)
    best_first = shelf.articles[places[np.argsort(-scores[places], kind="stable")]]
    return _hits(shelf, scores, list(dict.fromkeys(best_first.tolist()))[:k])


def _less_stray_words(hit: Hit, query: str) -> Hit:
    """As a whole "student discount" is near an article on trade discounts, but no word in it is near "student"."""
    asked, told = lexical.spelt(query)[:MOST_WORDS], lexical.spelt(f"{hit.title}\n{hit.answer}")
    held = set(lexical.words(" ".join(told)))
    missing = [word for word in asked if not held.issuperset(lexical.words(word))]
    # With a remote model this would cost a request for each article, and its cosines of single words are not known.
    if settings.EMBEDDING_BASE_URL or not missing or not told:
        return hit
    if (encoded := embeddings.encode([*missing, *told])) is None:
        return hit
    vectors = np.stack([each.vector for each in encoded])
    furthest = (vectors[: len(missing)] @ vectors[len(missing) :].T).max(axis=1).min()
    return replace(hit, score=round(hit.score - STRAY_WEIGHT * max(RELATED_WORD - float(furthest), 0), 3))


def _hits(shelf: library.Library, scores: np.ndarray, articles: list[int]) -> list[Hit]:
    places = [np.where((shelf.articles == each) & ~shelf.is_title, scores, -np.inf).argmax() for each in articles]
    best = {int(shelf.ids[place]): round(float(scores[place]), 3) for place in places}
    passages = Passage.objects.select_related("article").defer("vector").in_bulk(list(best))
    return [_hit(passages[pk], score) for pk, score in best.items() if pk in passages]


def _hit(passage: Passage, score: float) -> Hit:
    article = passage.article
    text = article.body if len(article.body.encode()) <= WHOLE_ARTICLE_BYTES else passage.text
    return Hit(article.pk, article.title, text, score, passage.text)
