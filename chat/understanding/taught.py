"""What staff have taught, laid over the shipped classifier. It lives in the database and in memory only."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import Count, Max

from chat.understanding import classifier, phrases, wordlists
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
    if (lessons := _learn(base, *TaughtPhrase.objects.aggregate(Count("pk"), Max("updated_at")).values())) is None:
        return 0.0
    taught, weights = lessons
    return Texts([classifier.grams(text) for text in texts], vectors).likeness(taught) @ weights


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


@lru_cache(maxsize=2)
def _learn(base: Classifier, count: int, changed: object) -> tuple[Texts, np.ndarray] | None:
    """Fits the difference between what staff said and what the classifier says."""
    if not count:
        _vectors.clear()
        return None
    newest = TaughtPhrase.objects.order_by("-updated_at")[:MOST_PHRASES]
    labels = {wordlists.generalise(phrase.text): phrase.label for phrase in reversed(newest)}
    texts, embedded = list(labels), base.examples.size > 0
    vectors = _embed(texts) if embedded else None
    if embedded and vectors is None:
        return None
    scores, taught = base.scores(texts, vectors), Texts([classifier.grams(text) for text in texts], vectors)
    wanted = np.array([_meaning(label, base.labels, row) for label, row in zip(labels.values(), scores, strict=True)])
    return taught, np.linalg.solve(taught.likeness(taught) + RIDGE * np.eye(len(texts)), wanted - scores)


def _meaning(taught: str, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Staff teach a plain intent, which stands for the likeliest of its details. One that is gone changes nothing."""
    fits = np.array([taught in (label, phrases.family_of(label)) for label in labels.tolist()])
    return np.arange(len(labels)) == np.where(fits, scores, -np.inf).argmax() if fits.any() else scores
