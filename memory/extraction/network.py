"""A small convolutional network that gives each word several labels, with its training, in NumPy.

A word enters as the sum of its features' vectors and, if there is one, its token state. Each layer adds what it makes
of the word and two neighbours; one layer does the same for whole clauses, which carries scope a long way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

WIDTH = 80
CLAUSES = 0
LAYERS = (1, 2, CLAUSES, 4, 1)  # how far away each layer's neighbours are
STATE_SCALE = 2.5
IGNORED = -1  # in place of a label that does not apply

BATCH = 32
RATE, FEATURE_RATE, DECAY = 3e-3, 6e-2, 0.05
DROPOUT = 0.1
CUT_OFF = 0.4  # how often training hides the next clause, so that a plain one is read the same in any company

Weights = dict[str, np.ndarray]


@dataclass(eq=False)
class Sample:
    """One message."""

    features: np.ndarray  # rows of the weights' "features", word after word
    counts: np.ndarray  # how many of them each word has
    opens: np.ndarray  # for each word, 1 if it begins a clause and 2 if it begins a sentence
    states: np.ndarray | None


@dataclass(eq=False)
class Example(Sample):
    labels: np.ndarray  # a column for each head
    hiding: np.ndarray  # the chance that training hides each feature


class Head(NamedTuple):
    labels: int
    emphasis: float  # how much its errors count in training


def predict(weights: Weights, heads: Sequence[Head], sample: Sample) -> list[np.ndarray]:
    """For each head, the probability of each of its labels at each word."""
    summed = np.add.reduceat(weights["features"][sample.features], np.cumsum(sample.counts) - sample.counts, dtype="f")
    return _softmaxes(_Pass(weights, [sample], summed).scores, heads)


def fit(rounds: Sequence[Sequence[Example]], features: int, state_width: int, heads: Sequence[Head]) -> Weights:
    """Goes once through each of `rounds`."""
    from scipy import sparse  # Slow to import, and not needed once the weights are cached.

    random = np.random.default_rng(state_width)
    emphasis = np.array([head.emphasis for head in heads for _ in range(head.labels)], "f")
    weights = _initial(features, state_width, len(emphasis), random)
    optimiser = _Optimiser(weights, steps=sum(-(-len(samples) // BATCH) for samples in rounds))
    for batch in _batches(rounds, random):
        rows, columns = np.unique(np.concatenate([each.features for each in batch]), return_inverse=True)
        counts = np.concatenate([each.counts for each in batch])
        shown = np.concatenate([_shown(each, random) for each in batch])
        present = sparse.csr_array((shown, columns, np.r_[0, np.cumsum(counts)]), (len(counts), len(rows)))
        forward = _Pass(weights, batch, present @ weights["features"][rows], random)
        labels = np.concatenate([each.labels for each in batch])
        errors = _softmaxes(forward.scores, heads)
        for error, wanted in zip(errors, labels.T, strict=True):
            error[np.arange(len(wanted)), wanted] -= 1
            error[wanted == IGNORED] = 0
        gradients, at_input = forward.backward(np.hstack(errors) * emphasis / len(batch))
        optimiser.step(gradients, rows, present.T @ at_input)
    return weights


class _Pass:
    """The way through the network for some messages, laid end to end. With `random`, it is for training."""

    def __init__(
        self, weights: Weights, batch: Sequence[Sample], summed: np.ndarray, random: np.random.Generator | None = None
    ) -> None:
        self.weights, self.random = weights, random
        self.message = np.repeat(np.arange(len(batch)), [len(each.counts) for each in batch])
        opens = np.concatenate([each.opens for each in batch])
        self.starts, self.clause, self.sentence = np.flatnonzero(opens), np.cumsum(opens > 0) - 1, np.cumsum(opens > 1)
        self.states = self._states(batch)
        self.tape: list[tuple[Any, ...]] = []
        hidden = summed + self.states @ weights["states"]
        for number, distance in enumerate(LAYERS):
            source = np.maximum.reduceat(hidden, self.starts) if distance == CLAUSES else hidden
            apart = self._apart(distance)
            window = _window(source, distance or 1, apart)
            added = window @ weights[f"layer{number}"] + weights[f"bias{number}"]
            gate = self._dropped((added > 0).astype("f"))
            added *= gate
            self.tape.append((window, gate, apart, distance == CLAUSES and hidden == source[self.clause]))
            hidden = hidden + (added[self.clause] if distance == CLAUSES else added)
        self.hidden = hidden
        self.scores = hidden @ weights["output"] + weights["output_bias"]

    def backward(self, errors: np.ndarray) -> tuple[Weights, np.ndarray]:
        """The gradients of the weights, and of each word's summed features."""
        gradients = {"output": self.hidden.T @ errors, "output_bias": errors.sum(axis=0)}
        flow = errors @ self.weights["output"].T
        for number, distance in reversed(list(enumerate(LAYERS))):
            window, gate, apart, greatest = self.tape[number]
            added = (np.add.reduceat(flow, self.starts) if distance == CLAUSES else flow) * gate
            gradients[f"layer{number}"], gradients[f"bias{number}"] = window.T @ added, added.sum(axis=0)
            source = _unwindow(added @ self.weights[f"layer{number}"].T, distance or 1, apart)
            flow += source[self.clause] * greatest if distance == CLAUSES else source
        return gradients | {"states": self.states.T @ flow}, flow

    def _states(self, batch: Sequence[Sample]) -> np.ndarray:
        states, start = np.zeros((len(self.message), len(self.weights["states"])), "f"), 0
        for each in batch if states.size else ():
            if each.states is not None:
                states[start : start + len(each.states)] = each.states
            start += len(each.counts)
        return self._dropped(states * STATE_SCALE)

    def _apart(self, distance: int) -> np.ndarray:
        """The rows that cannot see their neighbour that far ahead: words see within a sentence, clauses a message."""
        if distance != CLAUSES:
            return np.flatnonzero(self.sentence[distance:] != self.sentence[:-distance])
        apart = np.diff(self.message[self.starts]) > 0
        return np.flatnonzero(apart | (self.random.random(len(apart)) < CUT_OFF) if self.random else apart)

    def _dropped(self, values: np.ndarray) -> np.ndarray:
        if self.random:
            kept = np.frombuffer(self.random.bytes(values.size), np.uint8).reshape(values.shape) >= 256 * DROPOUT
            values *= kept
            values *= 1 / (1 - DROPOUT)
        return values


class _Optimiser:
    """Adam, with a rate that rises and then falls to nothing. A feature's vector moves only when it is seen."""

    def __init__(self, weights: Weights, steps: int) -> None:
        self.weights, self.steps, self.done = weights, steps, 0
        self.momentum = {name: np.zeros_like(each) for name, each in weights.items() if name != "features"}
        self.variance = {name: np.zeros_like(each) for name, each in self.momentum.items()}
        self.seen = np.full(len(weights["features"]), 1e-5, "f")

    def step(self, gradients: Weights, rows: np.ndarray, of_features: np.ndarray) -> None:
        self.done += 1
        share = min(self.done / 50, 1.01 - self.done / self.steps)
        for name, gradient in gradients.items():
            self.momentum[name] += 0.1 * (gradient - self.momentum[name])
            self.variance[name] += 0.01 * (gradient * gradient - self.variance[name])
            change = self.momentum[name] / (np.sqrt(self.variance[name]) + 1e-6) + DECAY * self.weights[name]
            self.weights[name] -= RATE * share * (1 - 0.99**self.done) ** 0.5 * change
        self.seen[rows] += (of_features * of_features).mean(axis=1)
        self.weights["features"][rows] -= of_features * (FEATURE_RATE / np.sqrt(self.seen[rows]))[:, None]


def _initial(features: int, state_width: int, labels: int, random: np.random.Generator) -> Weights:
    def normal(rows: int, columns: int, spread: float) -> np.ndarray:
        return random.standard_normal((rows, columns), "f") * spread

    weights = {
        "features": normal(features, WIDTH, 0.03),
        "states": normal(state_width, WIDTH, 0.02),
        "output": normal(WIDTH, labels, 0.05),
        "output_bias": np.zeros(labels, "f"),
    }
    for number in range(len(LAYERS)):
        weights |= {f"layer{number}": normal(3 * WIDTH, WIDTH, 0.04), f"bias{number}": np.zeros(WIDTH, "f")}
    return weights


def _batches(rounds: Sequence[Sequence[Example]], random: np.random.Generator) -> Iterator[list[Example]]:
    for samples in rounds:
        order = random.permutation(len(samples))
        for start in range(0, len(samples), BATCH):
            yield [samples[at] for at in order[start : start + BATCH]]


def _shown(sample: Example, random: np.random.Generator) -> np.ndarray:
    """A word's features are hidden together, as they are unknown together when the word is new."""
    return (np.repeat(random.random(len(sample.counts), "f"), sample.counts) >= sample.hiding).astype("f")


def _window(rows: np.ndarray, distance: int, apart: np.ndarray) -> np.ndarray:
    """Each row between its two neighbours, with zeros past the ends of a message."""
    window = np.zeros((len(rows), 3, WIDTH), "f")
    window[distance:, 0], window[:, 1], window[:-distance, 2] = rows[:-distance], rows, rows[distance:]
    window[apart + distance, 0] = window[apart, 2] = 0
    return window.reshape(len(rows), -1)


def _unwindow(flow: np.ndarray, distance: int, apart: np.ndarray) -> np.ndarray:
    window = flow.reshape(len(flow), 3, WIDTH)
    window[apart + distance, 0] = window[apart, 2] = 0
    rows = window[:, 1].copy()
    rows[:-distance] += window[distance:, 0]
    rows[distance:] += window[:-distance, 2]
    return rows


def _softmaxes(scores: np.ndarray, heads: Sequence[Head]) -> list[np.ndarray]:
    parts = np.hsplit(scores, np.cumsum([head.labels for head in heads[:-1]]))
    powers = [np.exp(each - each.max(axis=1, keepdims=True)) for each in parts]
    return [each / each.sum(axis=1, keepdims=True) for each in powers]
