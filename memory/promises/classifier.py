"""Whether a sentence of staff's undertakes something, learnt from the examples in data/.

It is kernel ridge regression over meaning and wording. Meaning tells a refund from a greeting; wording tells "I will"
from "I would" and "if". With no embedding model, it goes by wording alone.
"""

import hashlib
import math
import os
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
from django.conf import settings

from language import data, embeddings

DATA = Path(__file__).parent / "data"
MEANING = 3.0  # its weight beside wording
SHARPNESS = 2.0  # how fast likeness of meaning falls with distance
RIDGE = 0.3
DEEDS_IN_A_FRAME = 5
TOKEN = re.compile(r"[a-z]+|\d+|[^\sa-z\d'.。!]")

_training = threading.Lock()
_trained: dict[str, "Classifier"] = {}


class Classifier:
    def __init__(self, texts: Sequence[str], labels: np.ndarray, vectors: np.ndarray | None) -> None:
        features = [_features(text) for text in texts]
        counts = Counter(feature for each in features for feature in each)
        self.rarity = {feature: math.log(1 + len(texts) / count) for feature, count in counts.items()}
        self.vectors, self.size = vectors, len(texts)
        postings = defaultdict(list)
        for row, each in enumerate(features):
            for feature, weight in self._weighted(each).items():
                postings[feature].append((row, weight))
        self.postings = {name: tuple(map(np.array, zip(*rows, strict=True))) for name, rows in postings.items()}
        self.weights = np.linalg.solve(self._likeness(texts, vectors) + RIDGE * np.eye(self.size), labels)

    def scores(self, texts: Sequence[str], vectors: np.ndarray | None) -> np.ndarray:
        """Near 1 for an undertaking, and near -1 for anything else."""
        return self._likeness(texts, vectors) @ self.weights

    def _likeness(self, texts: Sequence[str], vectors: np.ndarray | None) -> np.ndarray:
        likeness = np.ones((len(texts), self.size))  # the constant lets it learn a bias
        for row, text in zip(likeness, texts, strict=True):
            for feature, weight in self._weighted(_features(text)).items():
                examples, weights = self.postings[feature]
                row[examples] += weight * weights
        if vectors is not None and self.vectors is not None:
            likeness += MEANING * np.exp(SHARPNESS * (vectors @ self.vectors.T - 1))
        return likeness

    def _weighted(self, features: set[str]) -> dict[str, float]:
        known = {feature: self.rarity[feature] for feature in features if feature in self.rarity}
        length = math.hypot(*known.values(), *[1.0] * (len(features) - len(known)))
        return {feature: rarity / length for feature, rarity in known.items()}


def undertake(sentences: Sequence[str]) -> tuple[list[bool], bool]:
    """For each sentence; and whether that is final, as it is not while a configured model is unavailable."""
    vectors = embeddings.embed(sentences)
    classifier = trained(with_model=vectors is not None)
    final = classifier.vectors is not None or not embeddings.model_name()
    return [bool(score > 0) for score in classifier.scores(sentences, vectors)], final


def trained(*, with_model: bool = True) -> Classifier:
    model = embeddings.model_name() if with_model else ""
    with _training:
        if model not in _trained:
            texts, labels = examples()
            vectors = _vectors(texts, model) if model else None
            model = model if vectors is not None else ""
            _trained[model] = Classifier(texts, labels, vectors)
        return _trained[model]


@cache
def examples() -> tuple[list[str], np.ndarray]:
    """Every other one is also given behind an apology or greeting, which so come to count for neither side."""
    labelled = []
    for language in data.LANGUAGES:
        words = data.load(DATA, language)
        for kind, frames, label in (("undertakes", "undertaking_frames", 1.0), ("does_not", "other_frames", -1.0)):
            lines = words[kind].strip().splitlines()
            opened = [opener + line for opener, line in zip(cycle(words["openers"]), lines[::2])]
            deeds = cycle(words["deeds"])
            framed = [frame.format(next(deeds)) for frame in words[frames] for _ in range(DEEDS_IN_A_FRAME)]
            labelled += [(text, label) for text in lines + opened + framed]
    return [text for text, _ in labelled], np.array([label for _, label in labelled])


def _vectors(texts: list[str], model: str) -> np.ndarray | None:
    """Kept on disk, since embedding the examples is all that takes time."""
    digest = hashlib.sha256("\n".join([model, *texts]).encode()).hexdigest()[:16]
    path = Path(settings.CACHE_DIR) / f"promises-{digest}.npy"
    if path.exists():
        return np.load(path)
    if (vectors := embeddings.embed(texts)) is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}.npy")
        np.save(unfinished, vectors)
        unfinished.replace(path)
    return vectors


def _features(text: str) -> set[str]:
    """Words or characters, and their pairs. Stop words stay: tense and condition are in them."""
    tokens = ["0" if token.isdigit() else token for token in TOKEN.findall(data.fold(text))]
    return {*tokens, *(f"{one} {other}" for one, other in pairwise(["^", *tokens, "$"]))}
