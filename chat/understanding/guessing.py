"""From texts to calibrated guesses at their intent."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from chat.understanding import classifier, phrases, taught, training
from chat.understanding.classifier import Classifier
from language import embeddings

# Calibrated probabilities. Below SURE the customer is asked; below PLAUSIBLE a reading is not worth offering.
PLAUSIBLE, SURE, CERTAIN = 0.3, 0.5, 0.7


@dataclass(frozen=True)
class Guess:
    text: str
    label: str
    ranking: tuple[tuple[str, float], ...]  # every intent with its probability, likeliest first

    @property
    def intent(self) -> str:
        return self.ranking[0][0]

    @property
    def confidence(self) -> float:
        return self.ranking[0][1]

    @property
    def detail(self) -> str | None:
        return self.label.partition(".")[2] or None

    def requests(self, least: float) -> bool:
        return phrases.is_request(self.intent) and self.confidence >= least


def guess(message: str, parts: Sequence[str] = ()) -> list[Guess]:
    """A guess for the message, then for each part. The message's vector is shared with the rest of the turn."""
    texts = [message, *parts]
    model, vectors = _classifier_for(_embed(message, parts))
    scores = model.scores(texts, vectors) + taught.corrections(model, texts, vectors)
    chances = classifier.softmax(scores * model.sharpness)
    labels = model.labels.tolist()
    return [
        _summarise(text, dict(zip(labels, row, strict=True))) for text, row in zip(texts, chances.tolist(), strict=True)
    ]


def most_telling(parts: Sequence[str], count: int) -> list[int]:
    """The places of the parts that, by spelling alone, look most like a request: embedding them all is slow."""
    if len(parts) <= count:
        return list(range(len(parts)))
    model = training.trained("")
    places = list({part: place for place, part in enumerate(parts)}.values())
    requests = [phrases.is_request(phrases.intent_of(label)) for label in model.labels]
    strength = model.scores([parts[place] for place in places], None)[:, requests].max(axis=1)
    return sorted(places[index] for index in np.argsort(-strength, kind="stable")[:count])


def load_classifiers(sample: str) -> None:
    """The one for spelling alone, and the one for the embedding model if that answers."""
    training.trained("")
    _classifier_for(_embed(sample, ()))


def _classifier_for(vectors: np.ndarray | None) -> tuple[Classifier, np.ndarray | None]:
    if vectors is not None:
        with suppress(training.ModelLost):
            return training.trained(embeddings.model_name()), vectors
    return training.trained(""), None


def _embed(message: str, parts: Sequence[str]) -> np.ndarray | None:
    if (whole := embeddings.embed_one(message)) is None:
        return None
    if not parts:
        return whole[None]
    rest = embeddings.embed(parts)
    return None if rest is None else np.vstack([whole, rest])


def _summarise(text: str, chances: dict[str, float]) -> Guess:
    intents: dict[str, float] = {}
    for label, chance in chances.items():
        intents[phrases.intent_of(label)] = intents.get(phrases.intent_of(label), 0) + chance
    ranking = tuple(sorted(intents.items(), key=lambda pair: -pair[1]))
    own = [label for label in chances if phrases.intent_of(label) == ranking[0][0]]
    return Guess(text, max(own, key=chances.__getitem__), ranking)
