"""Trains the tagger's two networks on the example sentences.

One goes by the words alone, so it can learn from many fresh fillings of them. The other also has the encoder's token
states, which know what new words mean, for as many messages as there is time to encode. They err differently.
"""

import logging
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count
from random import Random

import numpy as np

from language import embeddings
from language.data import fold
from language.embeddings import Encoded
from language.embeddings.base import ModelUnavailable
from memory.extraction import corpus, features, network, notation
from memory.extraction.features import Words
from memory.extraction.network import IGNORED, Example, Head, Sample, Weights
from memory.extraction.notation import ACTS, ROLES, Frame, Piece

logger = logging.getLogger(__name__)

FILLINGS = 7
WORD_PASSES, STATE_PASSES = 18, 9
ENCODED = 0.6  # the share of one filling that goes through the encoder, which is the slowest step
ENCODED_AT_ONCE = 512
# Training hides a word's spelling, the more often the rarer it is, and that a value is on a list. Customers use words
# and values that no example has, so the words around one must decide.
HIDE_ANY, HIDE_MOST, RARE, HIDE_KNOWN = 0.04, 0.6, 12, 0.5
FEWEST_SIGHTINGS = 3  # of a feature that is kept
RIDGE = 0.5


@dataclass(frozen=True, eq=False)
class Trained:
    rows: dict[str, int]  # of each feature in the weights; the first row is for a word with no known feature
    attributes: list[str]
    weights: Weights

    @property
    def heads(self) -> list[Head]:
        """The act, the role, the attribute, whether a value is a relative's, and whether a sentence begins."""
        return [Head(len(ACTS), 0.4), Head(len(ROLES), 2), Head(len(self.attributes), 1), Head(2, 0.5), Head(2, 0.5)]

    def sample(self, words: Words) -> Sample:
        known = [[self.rows[each] for each in word if each in self.rows] or [0] for word in words.features]
        rows = np.array([row for word in known for row in word])
        return Sample(rows, np.array([len(word) for word in known]), words.opens, None)

    def sensitivity(self, encoded: Encoded) -> float:
        return float(np.r_[encoded.vector, 1] @ self.weights["sensitivity"])


class Fitting:
    def __init__(self, *, with_states: bool) -> None:
        frames = [frame for path in notation.files() for frame in notation.frames(path)]
        logger.info("Learning to read facts from %d examples. This happens once, and may take 3 minutes.", len(frames))
        self.attributes = _attributes(frames)
        self.rows: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        first = list(corpus.messages(frames, 0))
        Random(0).shuffle(first)
        self.fillings = [[self._example(pieces) for pieces in first]]
        with ThreadPoolExecutor(1) as aside:  # The encoder runs outside the interpreter's lock.
            encoding = aside.submit(_encoded, first[: int(ENCODED * len(first))] if with_states else [])
            for number in range(1, FILLINGS):
                self.fillings.append([self._example(pieces) for pieces in corpus.messages(frames, number)])
            self.states, self.vectors = encoding.result()
        self.sightings = np.bincount(np.concatenate([each.features for filling in self.fillings for each in filling]))
        self._set_hiding()

    def by_words(self) -> Trained:
        return self._fit([self.fillings[number % FILLINGS] for number in range(WORD_PASSES)], 0)

    def by_meaning(self) -> Trained:
        """It also sees messages without states, like the end of one that is too long for the encoder."""
        encoded = [replace(each, states=states) for each, states in zip(self.fillings[0], self.states, strict=False)]
        rounds = [encoded + self.fillings[-1 - number % FILLINGS] for number in range(STATE_PASSES)]
        trained = self._fit(rounds, self.states[0].shape[1])
        vectors = np.c_[self.vectors, np.ones(len(encoded))]
        sensitive = [ACTS.index("sensitive") in each.labels[:, 0] for each in encoded]
        covariance = vectors.T @ vectors + RIDGE * np.eye(vectors.shape[1])
        trained.weights["sensitivity"] = np.linalg.solve(covariance, vectors.T @ sensitive)
        return trained

    def _fit(self, rounds: list[list[Example]], state_width: int) -> Trained:
        kept = {name: row for name, row in self.rows.items() if not name or self.sightings[row] >= FEWEST_SIGHTINGS}
        trained = Trained({name: row for row, name in enumerate(kept)}, self.attributes, {})
        trained.weights.update(network.fit(rounds, len(self.rows), state_width, trained.heads))
        trained.weights["features"] = trained.weights["features"][list(kept.values())].astype(np.float16)
        return trained

    def _example(self, pieces: list[Piece]) -> Example:
        words = features.describe(_text(pieces))
        ends = np.cumsum([len(piece.text) for piece in pieces])
        places = np.searchsorted(ends, [start for start, _ in words.spans], side="right").tolist()
        by_piece = [
            (
                ACTS.index(piece.act),
                ROLES.index(piece.role),
                self.attributes.index(piece.attribute) if piece.attribute else IGNORED,
                piece.relative if piece.role else IGNORED,
                piece.opens,
            )
            for piece in pieces
        ]
        labels = np.array(by_piece, np.int16)[places]
        labels[1:, -1] *= np.diff(places) > 0
        rows = np.array([self.rows[each] for word in words.features for each in word], np.int32)
        return Example(rows, np.array([len(word) for word in words.features]), words.opens, None, labels, np.empty(0))

    def _set_hiding(self) -> None:
        spelling = np.array([name.startswith(features.SPELLING) for name in self.rows])
        known_value = np.array([name.startswith(features.KNOWN_VALUE) for name in self.rows]) * np.float32(HIDE_KNOWN)
        whole_word = np.array([name.startswith(features.WHOLE_WORDS) for name in self.rows])
        rarity = (whole_word * np.minimum(HIDE_ANY + RARE / (RARE + self.sightings), HIDE_MOST)).astype("f")
        for each in (each for filling in self.fillings for each in filling):
            by_word = np.maximum.reduceat(rarity[each.features], np.cumsum(each.counts) - each.counts)
            each.hiding = np.repeat(by_word, each.counts) * spelling[each.features] + known_value[each.features]


def _attributes(frames: list[Frame]) -> list[str]:
    return sorted({name for frame in frames for name in (*frame.attributes, *notation.marked_attributes(frame.text))})


def _text(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _encoded(messages: list[list[Piece]]) -> tuple[list[np.ndarray], np.ndarray]:
    """Each message's states, a row for each word, and its vector."""
    states, vectors = [], []
    for start in range(0, len(messages), ENCODED_AT_ONCE):
        texts = [_text(pieces) for pieces in messages[start : start + ENCODED_AT_ONCE]]
        if (encoded := embeddings.encode(texts, keep=False)) is None:
            raise ModelUnavailable("it stopped answering while the tagger was being trained")
        states += [
            features.states(features.spans_of(fold(text)), each).astype("f2")
            for text, each in zip(texts, encoded, strict=True)
        ]
        vectors += [each.vector for each in encoded]
    return states, np.array(vectors)
