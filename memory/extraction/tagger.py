"""Runs the trained networks over a message, and gathers their labels into values and clauses."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from cachetools import LRUCache

from language import embeddings
from memory.extraction import features, network, training
from memory.extraction.features import Words
from memory.extraction.fitting import Trained
from memory.extraction.notation import ACTS, ROLES

LONGEST_TEXT = 1500  # characters; the rest of a message is not tagged
IN_VALUE = 0.3  # the probability from which a word is part of a value
BESIDE_A_VALUE = 0.03  # the same, for the last character of a Chinese word that the value has begun
CLOSES_A_WORD = "-edge01"
LIKELIEST = 4
# Below this chance of any value or act, by the words alone, no second opinion could lift one far enough to be kept.
NEGLIGIBLE = 0.1


@dataclass(frozen=True)
class Value:
    start: int
    end: int
    role: str  # one of notation.ROLES
    certainty: float  # that it is a value in this role
    attributes: dict[str, float]  # the likeliest first
    relative: float  # that it is about a relative


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    acts: dict[str, float]
    attributes: dict[str, float]  # what it asks about, or wants forgotten


@dataclass(frozen=True)
class Tags:
    """It holds offsets and no text, so that a cached one says little of anybody."""

    values: tuple[Value, ...] = ()
    clauses: tuple[Clause, ...] = ()
    sensitivity: float = 0.0  # how near its meaning is to the examples of health and belief, from about 0 to 1
    skimmed: bool = False  # the words alone found nothing, so the encoder was not asked

    def likelihood(self, *acts: str) -> float:
        """That some clause does one of these things."""
        return max((sum(clause.acts[act] for act in acts) for clause in self.clauses), default=0.0)


_lock = threading.Lock()
_recent: LRUCache[tuple[tuple[Trained, ...], bytes, bool], Tags] = LRUCache(512)


def _current() -> tuple[Trained, ...]:
    return training.trained(embeddings.model_name() if embeddings.gives_states() else "")


def tag(text: str, *, closely: bool = False) -> Tags:
    """`closely` asks the encoder even if the words alone are sure that the text states and asks nothing."""
    (tags,) = tag_all([text])
    return tag_all([text], closely=True)[0] if closely and tags.skimmed else tags


def needs_encoder(text: str) -> bool:
    """If the words alone settle its tags, those are kept for `tag`."""
    networks = _current()
    by_words, words = networks[0], features.describe(text[:LONGEST_TEXT])
    if len(networks) == 1 or not words.spans:
        return False
    opinion = network.predict(by_words.weights, by_words.heads, by_words.sample(words))
    if not _is_plain(opinion):
        return True
    with _lock:
        _recent[networks, _digest(text), False] = replace(_tags(by_words, words, [opinion]), skimmed=True)
    return False


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


def tag_all(texts: Sequence[str], *, closely: bool = False) -> list[Tags]:
    networks = _current()
    keys = {text: (networks, _digest(text), closely) for text in texts}
    with _lock:
        known = {text: _recent[key] for text, key in keys.items() if key in _recent}
    if missing := [text for text in keys if text not in known]:
        known |= _tagged(networks, missing, closely)
        with _lock:
            _recent.update({keys[text]: known[text] for text in missing})
    return [known[text] for text in texts]


def _tagged(networks: tuple[Trained, ...], texts: list[str], closely: bool) -> dict[str, Tags]:
    by_words, by_meaning = networks[0], networks[-1]
    described = {text: features.describe(text[:LONGEST_TEXT]) for text in texts}
    samples = {text: by_words.sample(words) for text, words in described.items() if words.spans}
    first = {text: network.predict(by_words.weights, by_words.heads, sample) for text, sample in samples.items()}
    unsettled = [text for text in first if len(networks) > 1 and (closely or not _is_plain(first[text]))]
    encode = embeddings.encode if len(texts) == 1 else embeddings.encode_ahead
    encoded = dict(zip(unsettled, encode(unsettled) or (), strict=False)) if unsettled else {}
    found = dict.fromkeys(texts, Tags())
    for text, opinion in first.items():
        words = described[text]
        if each := encoded.get(text):
            sample = replace(samples[text], states=features.states(words.spans, each))
            second = network.predict(by_meaning.weights, by_meaning.heads, sample)
            found[text] = replace(_tags(by_words, words, [opinion, second]), sensitivity=by_meaning.sensitivity(each))
        else:
            found[text] = replace(_tags(by_words, words, [opinion]), skimmed=len(networks) > 1)
    return found


def _is_plain(opinion: list[np.ndarray]) -> bool:
    acts, roles, *_ = opinion
    return bool(min(acts[:, 0].min(), roles[:, 0].min()) > 1 - NEGLIGIBLE)


def _tags(trained: Trained, words: Words, opinions: list[list[np.ndarray]]) -> Tags:
    acts, roles, attributes, relative, opens = (
        sum(head[1:], head[0]) / len(head) for head in zip(*opinions, strict=True)
    )

    def likeliest(rows: np.ndarray) -> dict[str, float]:
        mean = rows.mean(axis=0)
        return {trained.attributes[at]: float(mean[at]) for at in np.argsort(-mean)[:LIKELIEST]}

    values = []
    for first, last in _value_runs(roles, attributes):
        role = 1 + int(roles[first:last, 1:].sum(axis=0).argmax())
        certainty = float(3 * roles[first:last, role].max() + roles[first:last, role].mean()) / 4
        names, whose = likeliest(attributes[first:last]), float(relative[first:last, 1].mean())
        if last < len(roles) and CLOSES_A_WORD in words.features[last] and roles[last, 0] < 1 - BESIDE_A_VALUE:
            last += 1  # 格子衬 grows to 格子衬衫
        values.append(Value(*_whole(words, first, last, next(iter(names))), ROLES[role], certainty, names, whose))
    numbers = np.array(words.clauses) + np.cumsum((opens[:, 1] > 0.5) & (roles[:, 0] > 0.5) | (opens[:, 1] > 0.9))
    clauses = [
        Clause(
            words.spans[first][0],
            words.spans[last - 1][1],
            dict(zip(ACTS, acts[first:last].mean(axis=0).tolist(), strict=True)),
            likeliest(attributes[first:last]),
        )
        for _, first, last in _runs(numbers.tolist())
    ]
    return Tags(tuple(values), tuple(clauses))


def _value_runs(roles: np.ndarray, attributes: np.ndarray) -> Iterator[tuple[int, int]]:
    """Two values can touch, as in 175cm70kg: a run ends where both sides are sure of different attributes."""
    inside, best, sure = 1 - roles[:, 0] >= IN_VALUE, attributes.argmax(axis=1), attributes.max(axis=1) > 0.9
    parts = np.cumsum(np.r_[False, (best[1:] != best[:-1]) & sure[1:] & sure[:-1]])
    return ((first, last) for part, first, last in _runs(np.where(inside, parts, -1).tolist()) if part >= 0)


def _whole(words: Words, first: int, last: int, attribute: str) -> tuple[int, int]:
    """Its offsets. A part of a known value, as 干 is of 干皮, grows to the whole of it."""
    around = [
        (a, b) for a, b, name in words.listed if name == features.KNOWN_VALUE + attribute and a <= first and last <= b
    ]
    first, last = min(around, key=lambda run: run[1] - run[0], default=(first, last))
    return words.spans[first][0], words.spans[last - 1][1]


def _runs(labels: list[int]) -> Iterator[tuple[int, int, int]]:
    first = 0
    for label, run in groupby(labels):
        last = first + len(list(run))
        yield label, first, last
        first = last
