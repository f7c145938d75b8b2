"""The messages that must not bring back something forgotten, masked or superseded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from customers.models import Customer
from memory.models import Evidence, MemoryCandidate, UserMemory

State = Evidence.State
MASKED = UserMemory.Status.MASKED
# Each may be more than one person, so a second value does not outdate the message that gave the first.
SEVERAL_PEOPLE = ("aunt", "uncle", "cousin", "relative")


@dataclass(frozen=True)
class Exclusions:
    """Message ids. Each set includes the replies to its messages, and a hidden message takes those that quote it."""

    withdrawn: frozenset[int]  # forgotten, deleted or masked: out of prompts too
    hidden: frozenset[int]  # out of recall: the withdrawn ones, and those that were never to be remembered
    masked: frozenset[int]  # hidden only until a memory is unmasked, or until an import has been read
    entirely: frozenset[int]  # hidden for all that they say, rather than for one fact in them
    outdated: frozenset[int]  # the superseded ones, and those whose unconfirmed value differs from the one in use
    superseded: frozenset[int]


def of(customer: Customer | int) -> Exclusions:
    ids: defaultdict[str, set[int]] = defaultdict(set)
    quoting, entirely = {}, set()
    for state, status, key, sources, message, reply in _marks(customer if isinstance(customer, int) else customer.pk):
        if state == State.QUOTES:
            quoting[message] = sources
            continue
        if status != MASKED and state in (State.OUTDATED, State.HELD) and key.partition(".")[0] in SEVERAL_PEOPLE:
            continue
        ids[status if status == MASKED else state].update(filter(None, (message, reply)))
        if not key and state in (State.WITHDRAWN, State.UNUSED):
            entirely.add(message)
    for hidden in (ids[State.WITHDRAWN], ids[State.UNUSED], ids[MASKED]):
        for message in sorted(quoting):  # a reply is newer than all that it quotes, so one pass finds every chain
            if not hidden.isdisjoint(quoting[message]):
                hidden.add(message)
    gone, for_now = ids[State.WITHDRAWN] | ids[State.UNUSED], ids[MASKED] | ids[State.UNREAD]
    return Exclusions(
        withdrawn=frozenset(ids[State.WITHDRAWN] | ids[MASKED]),
        hidden=frozenset(gone | for_now),
        masked=frozenset(for_now - gone),
        entirely=frozenset(entirely),
        outdated=frozenset(ids[State.OUTDATED] | ids[State.HELD]),
        superseded=frozenset(ids[State.OUTDATED]),
    )


def _marks(customer_id: int) -> QuerySet[Evidence, tuple[Any, ...]]:
    same_key = {"customer": customer_id, "key": OuterRef("key")}
    planned = MemoryCandidate.objects.filter(reason=MemoryCandidate.Reason.PLANNED, **same_key)
    doubted = Q(state=State.HELD) & Exists(UserMemory.objects.filter(**same_key)) & ~Exists(planned)
    always = Q(state__in=[State.WITHDRAWN, State.UNUSED, State.OUTDATED, State.QUOTES, State.UNREAD])
    rows = Evidence.objects.filter(Q(memory__status=MASKED) | doubted | always, customer=customer_id)
    return rows.values_list("state", "memory__status", "key", "sources", "message", "message__reply")


def mark(
    customer_id: int,
    message_ids: Iterable[int],
    state: str,
    key: str = "",
    memory: UserMemory | None = None,
    *,
    told: bool = True,
) -> None:
    Evidence.objects.bulk_create(
        Evidence(customer_id=customer_id, message_id=each, state=state, key=key, memory=memory, told=told)
        for each in message_ids
    )
