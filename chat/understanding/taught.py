"""What staff have taught, laid over the shipped classifier. It lives in the database and in memory only."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import Count, Max, QuerySet, Value

from chat.understanding import classifier
from chat.understanding.classifier import Classifier
from chat.understanding.models import TaughtPhrase
from language import embeddings

MOST_PHRASES = 500
# Likeness is raised to this power, so that a lesson reaches rewordings of its phrase and little else.
REACH = 3
RIDGE = 0.02

# The vectors of the current lessons, so that a new lesson costs one embedding.
_vectors: dict[tuple[str, str], np.ndarray] = {}


@dataclass(frozen=True)
class Texts:
    grams: list[set[str]]
    vectors: np.ndarray | None

    def likeness(self, other: "Texts") -> np.ndarray:
        shared = np.array([[len(a & b) / (len(a) * len(b)) ** 0.5 for b in other.grams] for a in self.grams])
        if self.vectors is not None and other.vectors is not None:
            shared = (shared + np.maximum(self.vectors @ other.vectors.T, 0)) / 2
        return shared**REACH


def corrections(base: Classifier, texts: Sequence[str], vectors: np.ndarray | None) -> np.ndarray | float:
    """What to add to the classifier's scores. One query tells each process whether the lessons have changed."""
    if (lessons := _learn(base, *_version()[0])) is None:
        return 0.0
    phrases, weights = lessons
    return Texts([classifier.grams(text) for text in texts], vectors).likeness(phrases) @ weights


def _version() -> QuerySet[TaughtPhrase, tuple[int, object]]:
    whole_table = TaughtPhrase.objects.order_by().annotate(group=Value(1)).values("group")
    return whole_table.annotate(count=Count("pk"), changed=Max("updated_at")).values_list("count", "changed")


def forget_cached() -> None:
    _learn.cache_clear()
    _vectors.clear()


def _embed(texts: list[str]) -> np.ndarray | None:
    model, kept = embeddings.model_name(), dict(_vectors)
    new = [text for text in texts if (model, text) not in kept]
    if (rows := embeddings.embed(new)) is None:
        return None
    kept |= {(model, text): row for text, row in zip(new, rows, strict=True)}
    _vectors.clear()
    _vectors.update({(model, text): kept[model, text] for text in texts})
    return np.array([kept[model, text] for text in texts])


@lru_cache(maxsize=1)
def _learn(base: Classifier, count: int, changed: object) -> tuple[Texts, np.ndarray] | None:
    """Fits the difference between what staff said and what the classifier says."""
    if not count:
        _vectors.clear()
        return None
    newest = TaughtPhrase.objects.filter(label__in=base.labels.tolist()).order_by("-updated_at")[:MOST_PHRASES]
    labels = {phrase.text: phrase.label for phrase in reversed(newest)}
    texts, embedded = list(labels), base.examples.size > 0
    vectors = _embed(texts) if embedded else None
    if not texts or (embedded and vectors is None):
        return None
    phrases = Texts([classifier.grams(text) for text in texts], vectors)
    errors = (np.array(list(labels.values()))[:, None] == base.labels) - base.scores(texts, vectors)
    return phrases, np.linalg.solve(phrases.likeness(phrases) + RIDGE * np.eye(len(texts)), errors)
