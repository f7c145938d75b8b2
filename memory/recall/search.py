"""Recall: what one customer's facts, summaries and past messages hold on a question."""

from collections.abc import Collection, Mapping

import numpy as np
from django.utils import timezone

from customers.models import Customer
from language import embeddings
from memory.recall import query as queries
from memory.recall import results, scoring, similarity, snapshots
from memory.recall.corpus import KINDS, MESSAGE, SUMMARY, Corpus
from memory.recall.results import Recalled
from sessions_app.models import Session
from sessions_app.state import State

__all__ = ["Recalled", "for_turn", "recall"]

RESULTS = 5
OPENING_SUMMARIES = 3
STILL_IN_VIEW = 40  # A session's last messages, which a turn has without searching.


def recall(
    customer: Customer,
    query: str,
    *,
    k: int = RESULTS,
    kinds: Collection[str] | None = None,
    roles: Collection[str] | None = None,
    floor: bool = True,
    weights: Mapping[str, float] = scoring.WEIGHTS,
) -> list[Recalled]:
    """The best `k` for a masked query. `roles` limits whose messages are given; the rest still count as context."""
    if not customer.memory_enabled:
        return []
    snapshot = snapshots.of(customer)
    corpus = snapshot.corpus
    visible = corpus.of_kind(*(kinds or KINDS)) & ~snapshot.hidden
    if not visible.any():
        return []
    scores = _score(customer, snapshot, visible, query, weights=weights)
    wanted = scores.relevant if floor else visible
    if roles:
        wanted = wanted & corpus.by_role("", *roles)
    return results.fetch(customer, snapshot, scores, _best(corpus, scores, wanted, k))


def for_turn(customer: Customer, session: Session, text: str, state: State, first_turn: bool) -> list[Recalled]:
    """What bears on this message and the order in hand. A first turn also gets the likeliest summaries."""
    if not customer.memory_enabled:
        return []
    snapshot = snapshots.of(customer)
    corpus = snapshot.corpus
    visible = ~snapshot.hidden & ~_in_view(corpus, session)
    if not visible.any():
        return []
    scores = _score(customer, snapshot, visible, text, task=state.order_id or "")
    rows = _best(corpus, scores, scores.relevant, RESULTS)
    if first_turn:
        rows += _best(corpus, scores, visible & corpus.of_kind(SUMMARY), OPENING_SUMMARIES)
    return results.fetch(customer, snapshot, scores, list(dict.fromkeys(rows)))


def _score(
    customer: Customer,
    snapshot: snapshots.Snapshot,
    visible: np.ndarray,
    text: str,
    task: str = "",
    weights: Mapping[str, float] = scoring.WEIGHTS,
) -> scoring.Scores:
    cosines = similarity.cosines(customer.pk, snapshot.corpus, embeddings.embed_one(text), visible)
    query = queries.parse(text, timezone.localtime(), task)
    return scoring.score(snapshot.corpus, query, cosines, visible, snapshot.outdated, weights)


def _in_view(corpus: Corpus, session: Session) -> np.ndarray:
    own = corpus.rows["id"][corpus.in_session(session.pk)]
    return corpus.among(MESSAGE, np.sort(own)[-STILL_IN_VIEW:].tolist())


def _best(corpus: Corpus, scores: scoring.Scores, wanted: np.ndarray, k: int) -> list[int]:
    """Of rows that say the same in the same words, only the best. Likeness of meaning never drops one: 42 is not 44."""
    candidates = np.flatnonzero(wanted)
    wordings = corpus.rows["wording"]
    chosen: dict[int, int] = {}
    for row in candidates[np.argsort(-scores.total[candidates])]:
        chosen.setdefault(wordings[row], int(row))
        if len(chosen) == k:
            break
    return list(chosen.values())
