"""Scores a text for each label, by its likeness to the example phrases in meaning and in spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from chat.understanding import spelling, wordlists

TOKEN = re.compile(r"[a-z0]+|[^\sa-z0]")
MEANING_WEIGHT, MEANING_FALLOFF = 2.0, 2.5
VERB_WEIGHT = 3  # as so many words


def grams(text: str) -> set[str]:
    """Of a generalised text: words (a Chinese character is one), their pairs, runs of letters, and tasks' verbs."""
    general = spelling.mend(text.replace("'", "").replace(wordlists.PLACEHOLDERS["zh"], "□"))
    tokens = TOKEN.findall(re.sub(r"\d", "0", general))
    padded = [f"<{token}>" for token in tokens if len(token) > 2]
    return {
        *tokens,
        *(f"§{task}{copy}" for task in wordlists.verbs_in(general) for copy in range(VERB_WEIGHT)),
        *(f"{first} {second}" for first, second in pairwise(["^", *tokens, "$"])),
        *(f"~{word[at : at + size]}" for word in padded for size in (3, 4) for at in range(len(word) - size + 1)),
    }


def likeness_in_meaning(vectors: np.ndarray, examples: np.ndarray) -> np.ndarray:
    return MEANING_WEIGHT * np.exp(MEANING_FALLOFF * (vectors @ examples.T - 1))


def softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Classifier:
    """A kernel ridge regression. Every field is an array, so that it is saved and loaded without pickle."""

    labels: np.ndarray
    vocabulary: np.ndarray
    rarity: np.ndarray
    gram_weights: np.ndarray
    examples: np.ndarray  # their embeddings; no columns when trained without a model
    example_weights: np.ndarray
    sharpness: np.ndarray  # scales scores so that their softmax is a calibrated probability

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {gram: row for row, gram in enumerate(self.vocabulary.tolist())}

    def scores(self, texts: Sequence[str], vectors: np.ndarray | None) -> np.ndarray:
        scores = np.stack([self._by_spelling(text) for text in texts])
        if vectors is not None:
            scores += likeness_in_meaning(vectors, self.examples) @ self.example_weights
        return scores

    def _by_spelling(self, text: str) -> np.ndarray:
        found = grams(text)
        rows = sorted(self._rows[gram] for gram in found if gram in self._rows)
        rarity = self.rarity[rows]
        # N-grams that no example has count towards the length: a mostly strange text is like nothing.
        length = np.sqrt(rarity @ rarity + (len(found) - len(rows)) * self.rarity.max() ** 2)
        return rarity @ self.gram_weights[rows] / length
