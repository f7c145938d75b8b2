"""Each process keeps the corpora of its recent customers, and checks one against the database before every use."""

import threading
from dataclasses import dataclass
from functools import cache

import numpy as np
from cachetools import TTLCache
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


_lock = threading.Lock()


@cache
def _held(most_rows: int) -> TTLCache[object, Snapshot]:
    """The least recently used go first. One that is too large for the cache has it to itself."""
    return TTLCache(most_rows, IDLE_SECONDS, getsizeof=lambda each: min(len(each.corpus) + OVERHEAD_ROWS, most_rows))


def of(customer: Customer) -> Snapshot:
    """One query when nothing has changed. Otherwise only what has changed is read."""
    key = (customer.pk, customer.created_at)  # A restored database can give an id to somebody else.
    stamp, held = sources.stamp(customer), _held(settings.RECALL_CACHE_ROWS)
    with _lock:
        snapshot = held.get(key)
    if snapshot is None or snapshot.stamp != stamp:
        corpus = (snapshot and _updated(customer, snapshot, stamp)) or _read_whole(customer, stamp)
        excluded = exclusions.of(customer)
        outdated = corpus.among(MESSAGE, excluded.outdated) | corpus.rows["superseded"]
        snapshot = Snapshot(stamp, corpus, corpus.among(MESSAGE, excluded.hidden), outdated)
    with _lock:
        held[key] = snapshot
    return snapshot


def forget_all() -> None:
    _held.cache_clear()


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
