"""All that can be recalled about one customer, as arrays. It holds hashes and vectors, and no text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from language import lexical
from language.ranking import TermIndex
from memory.recall.query import is_question, sentences

KINDS = FACT, SUMMARY, MESSAGE = ("fact", "summary", "message")
ROLES = ("", "customer", "assistant", "staff")

_COLUMNS = np.dtype(
    [
        ("kind", "i1"),
        ("id", "i8"),
        ("session", "i8"),
        ("role", "i1"),
        ("at", "f8"),
        ("strength", "f4"),
        ("superseded", "?"),
        ("asks", "?"),
        ("only_asks", "?"),
        ("embedded", "?"),
        ("wording", "i8"),
    ],
    align=True,
)


@dataclass(frozen=True)
class Entry:
    """A fact, summary or message on its way into a corpus. Entries with the same `session` are one conversation."""

    kind: str
    id: int
    text: str
    at: datetime
    vector: Any = None
    session: object = None
    role: str = ""
    speaker: str = ""
    strength: float = 0
    superseded: bool = False


@dataclass(frozen=True, eq=False)
class Corpus:
    rows: np.ndarray
    terms: TermIndex
    speakers: TermIndex
    vectors: np.ndarray

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Corpus":
        terms = [lexical.terms(entry.text) for entry in entries]
        size = max((len(entry.vector) for entry in entries if entry.vector is not None), default=0)
        vectors = np.zeros((len(entries), size), dtype=np.float32)
        for vector, entry in zip(vectors, entries, strict=True):
            if entry.vector is not None and len(entry.vector) == size:
                vector[:] = entry.vector
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)  # storing rounded them
        rows = np.array([_row(entry, own) for entry, own in zip(entries, terms, strict=True)], dtype=_COLUMNS)
        return cls(rows, TermIndex.of(terms), TermIndex.of([lexical.words(each.speaker) for each in entries]), vectors)

    def __len__(self) -> int:
        return len(self.rows)

    def revised(self, kept: np.ndarray, entries: Sequence[Entry]) -> "Corpus":
        """The rows for which `kept` is true, and these entries. Only the entries' text is read again."""
        added, staying = Corpus.of(entries), int(kept.sum())
        size = added.vectors.shape[1] or self.vectors.shape[1]
        vectors = np.zeros((staying + len(added), size), dtype=np.float32)
        if self.vectors.shape[1] == size:
            self.vectors.take(np.flatnonzero(kept), axis=0, out=vectors[:staying], mode="clip")
        if added.vectors.shape[1] == size:
            vectors[staying:] = added.vectors
        rows = np.concatenate([self.rows[kept], added.rows])
        return Corpus(rows, self.terms.revised(kept, added.terms), self.speakers.revised(kept, added.speakers), vectors)

    def cosines(self, vector: np.ndarray | None) -> np.ndarray:
        """NaN for a row with no vector to compare."""
        if vector is None or self.vectors.shape[1] != len(vector):
            return np.full(len(self), np.nan, dtype=np.float32)
        return np.where(self.rows["embedded"], np.einsum("ij,j->i", self.vectors, vector), np.nan)

    def of_kind(self, *kinds: str) -> np.ndarray:
        return np.array([kind in kinds for kind in KINDS])[self.rows["kind"]]

    def by_role(self, *roles: str) -> np.ndarray:
        return np.array([role in roles for role in ROLES])[self.rows["role"]]

    def among(self, kind: str, ids: Collection[int]) -> np.ndarray:
        return self.of_kind(kind) & np.isin(self.rows["id"], list(ids))

    def in_session(self, session: object) -> np.ndarray:
        return self.rows["session"] == hash(session)

    @cached_property
    def sessions(self) -> np.ndarray:
        """For each row, the number of its conversation, counting from 0."""
        return np.unique(self.rows["session"], return_inverse=True)[1]

    @cached_property
    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the row before it in its conversation and the row after it; its own where there is none."""
        order = np.lexsort((self.rows["id"], self.rows["at"], self.sessions))
        together = self.sessions[order[:-1]] == self.sessions[order[1:]]
        earlier, later = order[:-1][together], order[1:][together]
        before, after = np.arange(len(self)), np.arange(len(self))
        before[later], after[earlier] = earlier, later
        return before, after

    @cached_property
    def answers(self) -> np.ndarray:
        """Whether each row follows a question that the other side asked."""
        before = self.neighbours[0]
        return self.rows["asks"][before] & (self.rows["role"][before] != self.rows["role"])


def _row(entry: Entry, terms: list[str]) -> tuple[object, ...]:
    is_message = entry.kind == MESSAGE
    return (
        KINDS.index(entry.kind),
        entry.id,
        hash(entry.session or (entry.kind, entry.id)),
        ROLES.index(entry.role),
        entry.at.timestamp(),
        entry.strength,
        entry.superseded,
        is_message and ("?" in entry.text or "？" in entry.text),
        is_message and all(map(is_question, sentences(entry.text))),
        entry.vector is not None,
        hash((entry.kind, entry.role, entry.speaker, frozenset(terms) or entry.text)),
    )
