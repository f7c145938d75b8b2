"""From texts to calibrated guesses at their meaning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chat.understanding import classifier, phrases, taught, training
from language import embeddings

# Calibrated probabilities. Below SURE the customer is asked; below PLAUSIBLE a reading is not worth offering.
PLAUSIBLE, SURE, CERTAIN = 0.25, 0.45, 0.7
REMOTE_TRAINING_SECONDS = 60


@dataclass(frozen=True)
class Guess:
    label: str  # the likeliest one of the likeliest family
    chances: dict[str, float]  # by family, likeliest first
    labels: dict[str, float]

    @property
    def family(self) -> str:
        return phrases.family_of(self.label)

    @property
    def chance(self) -> float:
        return self.chances[self.family]

    def label_in(self, family: str) -> str:
        own = (label for label in self.labels if phrases.family_of(label) == family)
        return max(own, key=self.labels.__getitem__, default=family)


def guess(texts: Sequence[str], language: str, *, also_encode: str = "") -> list[Guess]:
    """For generalised texts. `also_encode` joins their pass through the encoder, for others to find it done."""
    encoded = embeddings.encode([*texts, also_encode] if also_encode else texts)
    with_model = embeddings.when_trained(training.trained) if encoded else None
    model = (with_model or training.trained(""))[language]
    vectors = np.stack([each.vector for each in encoded[: len(texts)]]) if encoded and with_model else None
    scores = model.scores(texts, vectors) + taught.corrections(model, texts, vectors)
    labels = model.labels.tolist()
    rows = classifier.softmax(scores * model.sharpness).tolist()
    return [_summarise(dict(zip(labels, row, strict=True))) for row in rows]


def most_telling(texts: Sequence[str], language: str, count: int) -> list[int]:
    """The places of the texts that, by spelling alone, look most like a request: embedding them all is slow."""
    if len(texts) <= count:
        return list(range(len(texts)))
    model = training.trained("")[language]
    places = list({text: place for place, text in enumerate(texts)}.values())
    requests = [phrases.is_request(phrases.family_of(label)) for label in model.labels]
    strength = model.scores([texts[place] for place in places], None)[:, requests].max(axis=1)
    return sorted(places[index] for index in np.argsort(-strength, kind="stable")[:count])


def warm_up() -> None:
    """Loads or trains the classifiers: for spelling alone, and for the embedding model. It needs no database."""
    training.trained("")
    if embeddings.encode(["hello"]):
        embeddings.when_trained(training.trained, wait=REMOTE_TRAINING_SECONDS)


def _summarise(labels: dict[str, float]) -> Guess:
    families: Counter[str] = Counter()
    for label, chance in labels.items():
        families[phrases.family_of(label)] += chance  # type: ignore[assignment]
    chances: dict[str, float] = dict(families.most_common())
    return Guess(Guess("", chances, labels).label_in(next(iter(chances))), chances, labels)
