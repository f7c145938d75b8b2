"""Each process keeps the corpora of its recent customers, and checks one against the database before every use."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass

import numpy as np
from django.conf import settings

from customers.models import Customer
from memory import exclusions
from memory.recall import sources
from memory.recall.corpus import MESSAGE, Corpus
from memory.recall.sources import Stamp

IDLE_SECONDS = 1800
OVERHEAD_ROWS = 5  # What a snapshot costs before it holds anything.


@dataclass(frozen=True, eq=False)
class Snapshot:
    stamp: Stamp
    corpus: Corpus
    hidden: np.ndarray
    outdated: np.ndarray


class _Shelf:
    """The least recently used go first, when they are idle or there are too many rows in all."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: OrderedDict[object, tuple[float, Snapshot]] = OrderedDict()
        self._rows = 0

    def get(self, key: object) -> Snapshot | None:
        held = self._held.get(key)
        return held[1] if held else None

    def put(self, key: object, snapshot: Snapshot) -> None:
        now = time.monotonic()
        with self._lock:
            if key in self._held:
                self._drop(key)
            self._held[key] = (now, snapshot)
            self._rows += len(snapshot.corpus) + OVERHEAD_ROWS
            while len(self._held) > 1:
                oldest, (used_at, _) = next(iter(self._held.items()))
                if self._rows <= settings.RECALL_CACHE_ROWS and now - used_at < IDLE_SECONDS:
                    break
                self._drop(oldest)

    def clear(self) -> None:
        with self._lock:
            self._held.clear()
            self._rows = 0

    def _drop(self, key: object) -> None:
        self._rows -= len(self._held.pop(key)[1].corpus) + OVERHEAD_ROWS


_shelf = _Shelf()


def of(customer: Customer) -> Snapshot:
    """One query when nothing has changed. Otherwise only what has changed is read."""
    key = (customer.pk, customer.created_at)  # A restored database can give an id to somebody else.
    stamp, snapshot = sources.stamp(customer), _shelf.get(key)
    if snapshot is None or snapshot.stamp != stamp:
        corpus = (snapshot and _updated(customer, snapshot, stamp)) or _read_whole(customer, stamp)
        excluded = exclusions.of(customer)
        outdated = corpus.among(MESSAGE, excluded.outdated) | corpus.rows["superseded"]
        snapshot = Snapshot(stamp, corpus, corpus.among(MESSAGE, excluded.hidden), outdated)
    _shelf.put(key, snapshot)
    return snapshot


def forget_all() -> None:
    _shelf.clear()


def _read_whole(customer: Customer, stamp: Stamp) -> Corpus:
    return Corpus.of([*sources.messages(customer, stamp), *sources.notes(customer, stamp)])


def _updated(customer: Customer, snapshot: Snapshot, stamp: Stamp) -> Corpus | None:
    """None if more has happened than additions: a deletion, a guest's messages merged in, or a new model."""
    old, corpus = snapshot.stamp, snapshot.corpus
    if old.model != stamp.model:
        return None
    entries = sources.messages(customer, stamp, since=old)
    if old.sum_of_ids + sum(entry.id for entry in entries if entry.id > old.last_message) != stamp.sum_of_ids:
        return None
    kept = ~corpus.among(MESSAGE, [entry.id for entry in entries])
    if old.memory_revision != stamp.memory_revision:
        kept &= corpus.of_kind(MESSAGE)
        entries += sources.notes(customer, stamp)
    return corpus.revised(kept, entries)
