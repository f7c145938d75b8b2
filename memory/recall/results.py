"""Turn the chosen rows of a corpus into results. Their text is read now, so what has just been deleted is left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from customers.models import Customer
from memory.models import MemorySummary, UserMemory
from memory.recall.corpus import FACT, KINDS, MESSAGE, ROLES, SUMMARY
from memory.recall.scoring import Scores
from memory.recall.snapshots import Snapshot
from sessions_app.models import Message


@dataclass(frozen=True)
class Recalled:
    """`id` is the primary key in the table of its `kind`. `explanation` says what each signal adds to `score`."""

    kind: str
    id: int
    text: str
    score: float
    source_ids: tuple[str, ...]
    role: str
    at: datetime
    outdated: bool
    explanation: dict[str, float]


Key = tuple[str, int]
Content = tuple[str, Sequence[int]]  # The text, and the ids of the messages behind it.


def fetch(customer: Customer, snapshot: Snapshot, scores: Scores, rows: Sequence[int]) -> list[Recalled]:
    chosen = {(KINDS[snapshot.corpus.rows[row]["kind"]], int(snapshot.corpus.rows[row]["id"])): row for row in rows}
    contents = _notes(customer, list(chosen))
    wanted = {*_ids(list(chosen), MESSAGE), *(pk for _, sources in contents.values() for pk in sources)}
    public_ids = {}
    messages = Message.objects.filter(customer=customer.pk, pk__in=wanted)
    for pk, text, external_id in messages.values_list("pk", "text", "external_id"):
        contents[MESSAGE, pk] = (text, [pk])
        public_ids[pk] = external_id or str(pk)
    return [
        Recalled(
            *key,
            text=contents[key][0],
            score=round(float(scores.total[row]), 3),
            source_ids=tuple(public_ids[pk] for pk in contents[key][1] if pk in public_ids),
            role=ROLES[snapshot.corpus.rows[row]["role"]],
            at=datetime.fromtimestamp(snapshot.corpus.rows[row]["at"], UTC),
            outdated=bool(snapshot.outdated[row]),
            explanation=scores.explain(row),
        )
        for key, row in chosen.items()
        if key in contents
    ]


def _notes(customer: Customer, keys: Sequence[Key]) -> dict[Key, Content]:
    contents: dict[Key, Content] = {}
    if ids := _ids(keys, FACT):
        for fact in UserMemory.objects.usable(customer).filter(pk__in=ids).defer("vector"):
            text = fact.text.removesuffix(fact.value) + fact.value_today
            contents[FACT, fact.pk] = (text, [fact.source_message_id] if fact.source_message_id else [])
    if ids := _ids(keys, SUMMARY):
        summaries = MemorySummary.objects.of(customer).filter(pk__in=ids).exclude(text="")
        contents |= {(SUMMARY, pk): (text, of) for pk, text, of in summaries.values_list("pk", "text", "source_ids")}
    return contents


def _ids(keys: Sequence[Key], kind: str) -> list[int]:
    return [pk for its_kind, pk in keys if its_kind == kind]
