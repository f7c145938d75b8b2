"""BM25 over NumPy arrays, shared by recall and by the search of help articles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

SATURATION = 1.2  # BM25's k1
LENGTH_PENALTY = 0.3  # BM25's b; low, because a longer message usually says more rather than the same at length


def keys_of(terms: Iterable[str]) -> np.ndarray:
    """The distinct terms, hashed. An index holds no words, and its keys mean nothing outside this process."""
    return np.array([hash(term) for term in dict.fromkeys(terms)], dtype=np.int64)


def scaled(scores: np.ndarray) -> np.ndarray:
    """Each score as a share of the best, so that signals of different units can be added."""
    best = scores.max(initial=0)
    return scores / best if best > 0 else np.zeros_like(scores)


def rarity(holders: np.ndarray, documents: int) -> np.ndarray:
    """Inverse document frequency, given how many documents hold each term."""
    return np.log1p((documents - holders + 0.5) / (holders + 0.5)).astype(np.float32)


def bm25(counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """What each term (a row of `counts`) adds to the score of each document (a column). Empty ones do not count."""
    documents = int(np.count_nonzero(lengths))
    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths * documents / max(lengths.sum(), 1))
    weights = counts * (SATURATION + 1) / (counts + damping.astype(np.float32))
    return weights * rarity(np.count_nonzero(counts, axis=1), documents)[:, None]


def coverage(counts: np.ndarray) -> np.ndarray:
    """The share of the query that each document holds, rare terms counting more. Unlike BM25, it is absolute."""
    worth = rarity(np.count_nonzero(counts, axis=1), counts.shape[1])
    return worth @ (counts > 0) / max(worth.sum(), 1e-9)


@dataclass(frozen=True, eq=False)
class TermIndex:
    """How often each term occurs in each document, as three parallel arrays sorted by term."""

    keys: np.ndarray
    documents: np.ndarray
    occurrences: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, documents: Sequence[Sequence[str]]) -> "TermIndex":
        postings = [
            (hash(term), number, count)
            for number, terms in enumerate(documents)
            for term, count in Counter(terms).items()
        ]
        keys, numbers, counts = np.array(postings, dtype=np.int64).reshape(-1, 3).T
        return cls._sorted(keys, numbers, counts, np.array([len(terms) for terms in documents]))

    @classmethod
    def _sorted(cls, keys: np.ndarray, numbers: np.ndarray, counts: np.ndarray, lengths: np.ndarray) -> "TermIndex":
        order = np.argsort(keys, kind="stable")
        return cls(
            keys[order], numbers[order].astype(np.int32), counts[order].astype(np.float32), lengths.astype(np.float32)
        )

    def revised(self, kept: np.ndarray, added: "TermIndex") -> "TermIndex":
        """The documents for which `kept` is true, followed by those of `added`."""
        stays = kept[self.documents]
        renumbered = np.cumsum(kept) - 1
        return self._sorted(
            np.concatenate([self.keys[stays], added.keys]),
            np.concatenate([renumbered[self.documents[stays]], added.documents + kept.sum()]),
            np.concatenate([self.occurrences[stays], added.occurrences]),
            np.concatenate([self.lengths[kept], added.lengths]),
        )

    def counts(self, keys: np.ndarray) -> np.ndarray:
        """A row for each key, and a column for each document."""
        table = np.zeros((len(keys), len(self.lengths)), dtype=np.float32)
        starts, ends = self.keys.searchsorted(keys), self.keys.searchsorted(keys, side="right")
        for row, start, end in zip(table, starts, ends, strict=True):
            row[self.documents[start:end]] = self.occurrences[start:end]
        return table

    def likeness(self, document: int, among: np.ndarray) -> np.ndarray:
        """For each document for which `among` is true, the summed rarity of the terms that it shares with this one."""
        keys = self.keys[self.documents == document]
        starts, ends = self.keys.searchsorted(keys), self.keys.searchsorted(keys, side="right")
        holders = [self.documents[start:end] for start, end in zip(starts, ends, strict=True)]
        holders = [documents[among[documents]] for documents in holders]
        shared = np.zeros(len(self.lengths), dtype=np.float32)
        for documents, worth in zip(holders, rarity(np.array(list(map(len, holders))), among.sum()), strict=True):
            shared[documents] += worth
        return shared
