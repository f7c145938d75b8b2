"""The ranking formula: a weighted sum of signals, each between 0 and 1. docs/recall.md explains them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from language.ranking import bm25, coverage, scaled
from memory.recall.corpus import FACT, MESSAGE, SUMMARY, Corpus
from memory.recall.query import Query

WEIGHTS: Mapping[str, float] = {
    "meaning": 1.0,
    "words": 0.25,
    "neighbours": 0.45,
    "session": 0.3,
    "answer": 0.3,
    "link": 0.3,
    "completion": 0.4,
    "speaker": 0.5,
    "date": 0.6,
    "task": 0.4,
    "fact": 0.3,
    "recency": 0.05,
    "use": 0.1,
    "question": -0.2,
    "outdated": -0.4,
    "other_time": -1.5,
}
NEIGHBOUR_SHARE = 0.8  # of a term's weight, for each step away
RECENCY_HALF_LIFE_DAYS = 90
TOLD_WITHIN_DAYS = 3  # People tell of a day during the next few.
AFTER_A_LONG_PERIOD = 0.4
DAY = 86_400

WORDS_IN_RELEVANCE = 0.5
FLOOR = 0.45
FLOOR_BY_WORDS = 0.3  # The share of the query that a row must hold when it has no vector to compare.

Signals = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Scores:
    """`total` orders the rows. `relevant` is absolute: it can be false for all of them."""

    total: np.ndarray
    relevant: np.ndarray
    questions: list[Signals]
    best_question: np.ndarray
    weights: Mapping[str, float]

    def explain(self, row: int) -> dict[str, float]:
        signals = self.questions[self.best_question[row]]
        shares = {name: round(self.weights[name] * float(values[row]), 3) for name, values in signals.items()}
        return {name: share for name, share in shares.items() if share}


def score(
    corpus: Corpus,
    query: Query,
    cosines: np.ndarray,
    visible: np.ndarray,
    outdated: np.ndarray,
    weights: Mapping[str, float] = WEIGHTS,
) -> Scores:
    """A row that is not `visible` matches nothing, lends nothing to the rows around it, and makes no term less rare."""
    naming = corpus.speakers.counts(query.keys) > 0
    emphasis = query.emphasis * ~naming.any(axis=1)  # A speaker's name says who spoke, not what about.
    counts = corpus.terms.counts(query.keys) * visible
    shared = {
        "meaning": _meaning(cosines, visible),
        "speaker": naming.any(axis=0) | corpus.by_role(*query.roles),
        "date": _in_periods(corpus, query),
        "task": _on_task(corpus, query) & visible,
        "recency": 0.5 ** (np.maximum(query.now.timestamp() - corpus.rows["at"], 0) / DAY / RECENCY_HALF_LIFE_DAYS),
        "use": corpus.rows["strength"],
        "question": corpus.rows["only_asks"],
        "outdated": outdated,
    }
    shared["other_time"] = _at_another_time(query, (shared["date"] == 1) & visible)
    compared = ~np.isnan(cosines)
    relevant = np.any([_relevant(corpus, query, counts[each == 1], shared, compared) for each in emphasis], axis=0)
    shared["fact"] = relevant & corpus.of_kind(FACT)  # what is held to be true comes before what was once said
    matches = _Matches.of(corpus, counts, corpus.terms.lengths * visible)
    questions = [_for_question(corpus, matches, each, shared, visible, weights) for each in emphasis]
    totals = np.array([_sum(signals, weights) for signals in questions])
    return Scores(totals.max(axis=0), relevant & visible, questions, totals.argmax(axis=0), weights)


@dataclass(frozen=True, eq=False)
class _Matches:
    """What each of the query's terms is worth in each row, in the rows near it, and in its conversation."""

    own: np.ndarray
    near: np.ndarray
    session: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, counts: np.ndarray, lengths: np.ndarray) -> "_Matches":
        before, after = corpus.neighbours
        own = near = bm25(counts, lengths)
        for _ in range(2):
            near = np.maximum(near, NEIGHBOUR_SHARE * np.maximum(near.take(before, axis=1), near.take(after, axis=1)))
        session_lengths = np.bincount(corpus.sessions, lengths)
        by_session = np.array([np.bincount(corpus.sessions, row) for row in counts]).reshape(-1, len(session_lengths))
        return cls(own, near, bm25(by_session, session_lengths))


def _for_question(
    corpus: Corpus,
    matches: _Matches,
    emphasis: np.ndarray,
    shared: Signals,
    visible: np.ndarray,
    weights: Mapping[str, float],
) -> Signals:
    words = scaled(emphasis @ matches.own)
    direct = _sum({"meaning": shared["meaning"], "words": words}, weights)
    signals = shared | {
        "words": words,
        "neighbours": scaled(emphasis @ matches.near),
        "session": scaled(emphasis @ matches.session)[corpus.sessions],
        "answer": np.minimum(direct[corpus.neighbours[0]], 1) * corpus.answers,
    }
    best = int(np.where(visible, _sum(signals, weights), -np.inf).argmax())
    return signals | _second_hop(corpus, matches, emphasis, best, visible) if direct.any() else signals


def _second_hop(corpus: Corpus, matches: _Matches, emphasis: np.ndarray, best: int, visible: np.ndarray) -> Signals:
    """From "Anna is my niece" to "Anna wears size 31", which shares a rare term and holds what the first lacks."""
    link = corpus.terms.likeness(best, visible)
    lacking = (emphasis * (matches.own[:, best] == 0)) @ matches.own
    link[best] = 0
    link, lacking = scaled(link), scaled(lacking)
    link[best] = lacking[best] = 1  # So that no row overtakes the one that led to it.
    return {"link": link, "completion": link * lacking}


def _meaning(cosines: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """A row with no vector counts as average, so that it is not at a loss against the others."""
    compared = visible & ~np.isnan(cosines)
    likeness = np.where(compared, np.maximum(cosines, 0), 0)
    return np.where(compared, likeness, likeness.sum() / max(compared.sum(), 1)) * visible


def _in_periods(corpus: Corpus, query: Query) -> np.ndarray:
    """The days after count too, unless the question is what was said. After "last week" they are this week, so less."""
    at, within = corpus.rows["at"], np.zeros(len(corpus))
    for period in query.periods:
        start, end = period.start.timestamp(), period.end.timestamp()
        afterwards = 0 if query.roles else 1 if end - start < 2 * DAY else AFTER_A_LONG_PERIOD
        told = np.where(at < end, 1, afterwards * (at < end + TOLD_WITHIN_DAYS * DAY))
        within = np.maximum(within, told * (at >= start))
    return within


def _at_another_time(query: Query, within: np.ndarray) -> np.ndarray:
    """For "what did I ask last week?", however well the words of this week's messages fit."""
    long = any((period.end - period.start).days >= 6 for period in query.periods)
    return ~within & bool(query.roles and long and within.any())


def _on_task(corpus: Corpus, query: Query) -> np.ndarray:
    return np.count_nonzero(corpus.terms.counts(query.task), axis=0) == max(len(query.task), 1)


def _relevant(corpus: Corpus, query: Query, counts: np.ndarray, shared: Signals, compared: np.ndarray) -> np.ndarray:
    words = coverage(counts)
    own = np.where(compared, shared["meaning"] + WORDS_IN_RELEVANCE * words >= FLOOR, words >= FLOOR_BY_WORDS)
    said_then = (shared["date"] == 1) & corpus.by_role(*query.roles) & corpus.of_kind(MESSAGE, SUMMARY)
    return own | (own[corpus.neighbours[0]] & corpus.answers) | shared["task"] | said_then


def _sum(signals: Signals, weights: Mapping[str, float]) -> np.ndarray:
    return sum((weights[name] * values for name, values in signals.items()), start=np.zeros(1))
