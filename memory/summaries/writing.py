"""Stores a chat's summaries, and keeps each in step with what has since been forgotten, masked or superseded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef

from customers import identity
from language import data
from memory import exclusions, revisions
from memory.exclusions import Exclusions
from memory.models import Evidence, MemorySummary, UserMemory
from memory.summaries.lines import DATA, Line, Writer
from sessions_app.models import Message, Session

MESSAGES_IN_A_STRETCH = 40
LINES_AFTER_MERGING = 30
State = Evidence.State


@dataclass(frozen=True)
class Sources:
    """What has become of the messages and facts that a customer's lines came from."""

    excluded: Exclusions
    stated: dict[tuple[int, str], tuple[str, str | None]]  # for a message and key: its state, and the memory's status

    @classmethod
    def of(cls, customer_id: int) -> "Sources":
        rows = Evidence.objects.filter(customer=customer_id, state__in=[State.CURRENT, State.OUTDATED])
        columns = rows.values_list("message", "key", "state", "memory__status")
        return cls(exclusions.of(customer_id), {(pk, key): (state, status) for pk, key, state, status in columns})

    def is_gone(self, line: Line) -> bool:
        message = line["message"]
        if message in self.excluded.entirely:
            return True
        if "key" in line:
            return (message, line["key"]) not in self.stated
        return not line.get("wordless") and message in self.excluded.hidden and message not in self.excluded.masked

    def is_masked(self, line: Line) -> bool:
        if "key" in line:
            return self.stated[line["message"], line["key"]][1] == UserMemory.Status.MASKED
        return not line.get("wordless") and line["message"] in self.excluded.hidden

    def is_superseded(self, line: Line) -> bool:
        if "key" in line:
            return self.stated[line["message"], line["key"]][0] == State.OUTDATED
        return not line.get("wordless") and line["message"] in self.excluded.superseded


def summarise(session: Session) -> None:
    """Brings the session's summaries up to date."""
    if not session.customer.memory_enabled:
        return
    messages = list(session.messages.order_by("pk"))
    writer = Writer(session, messages, exclusions.of(session.customer_id))
    stretches = [messages[at : at + MESSAGES_IN_A_STRETCH] for at in range(0, len(messages), MESSAGES_IN_A_STRETCH)]
    drafts = [(said, writer.lines(said)) for said in stretches]
    with transaction.atomic():
        enabled = identity.lock(session.customer_id).memory_enabled
        if not enabled or not Session.objects.filter(pk=session.pk, customer=session.customer_id).exists():
            return
        sources = Sources.of(session.customer_id)  # something may have been forgotten while the lines were written
        confidences = dict(UserMemory.objects.of(session.customer_id).values_list("key", "confidence"))
        existing = {summary.stretch: summary for summary in session.summaries.all()}
        for stretch, (said, lines) in enumerate(drafts):
            summary = existing.get(stretch) or MemorySummary(
                customer=session.customer, session=session, stretch=stretch
            )
            summary.language, summary.lines = writer.language, lines
            summary.started_at, summary.ended_at = said[0].sent_at, said[-1].sent_at
            stated = [confidences[line["key"]] for line in lines if line.get("key") in confidences]
            summary.confidence = round(mean([0.8, *stated]), 3)
            summary.importance = 0.7 if any(line["part"] in ("constraints", "unfinished") for line in lines) else 0.5
            _restate(summary, sources)
            _save(summary)
        revisions.announce(session.customer_id)


def turns_behind(customer_id: int) -> Counter[UUID]:
    """For each open chat, how many of the customer's messages no summary covers yet."""
    chats = Session.objects.filter(customer=customer_id, status=Session.Status.OPEN, customer__memory_enabled=True)
    covered = MemorySummary.objects.filter(session=OuterRef("session"), ended_at__gte=OuterRef("sent_at"))
    said = Message.objects.filter(~Exists(covered), session__in=chats, role=Message.Role.CUSTOMER)
    return Counter(said.values_list("session", flat=True))


def restate_all(customer_id: int, *, without: frozenset[int] = frozenset()) -> None:
    summaries = list(MemorySummary.objects.of(customer_id).defer("vector"))
    if not summaries:
        return
    sources = Sources.of(customer_id)
    for summary in summaries:
        before = (summary.text, summary.status, summary.lines)
        summary.lines = [line for line in summary.lines if line["message"] not in without]
        _restate(summary, sources)
        if before != (summary.text, summary.status, summary.lines):
            _save(summary)


def drop_lines(customer_id: int, message_ids: set[int]) -> None:
    """A line cannot outlive its message: it is through the message that forgetting and masking find it."""
    restate_all(customer_id, without=frozenset(message_ids))
    revisions.announce(customer_id)


def merge(old: Sequence[MemorySummary]) -> None:
    """Makes one summary of several, oldest first. The newest lines that still hold are kept."""
    sources = Sources.of(old[0].customer_id)
    lines: dict[str, Line] = {line["text"]: line for summary in old for line in summary.lines}
    lasting = [line for line in lines.values() if not (sources.is_gone(line) or sources.is_superseded(line))]
    merged = MemorySummary(
        customer_id=old[0].customer_id,
        language=old[-1].language,
        lines=lasting[-LINES_AFTER_MERGING:],
        confidence=min(summary.confidence for summary in old),
        importance=max(summary.importance for summary in old),
        last_used_at=max(summary.last_used_at for summary in old),
        created_at=min(summary.created_at for summary in old),
        started_at=min(summary.started_at for summary in old),
        ended_at=max(summary.ended_at for summary in old),
    )
    MemorySummary.objects.filter(pk__in=[summary.pk for summary in old]).delete()
    _restate(merged, sources)
    _save(merged)


def _restate(summary: MemorySummary, sources: Sources) -> None:
    """Forgotten lines go for good. Masked ones stay, unshown, to be restored."""
    summary.lines = [line for line in summary.lines if not sources.is_gone(line)]
    shown = [line for line in summary.lines if not sources.is_masked(line)]
    titles = data.load(DATA, summary.language)["parts"]
    parts = {part: "; ".join(dict.fromkeys(line["text"] for line in shown if line["part"] == part)) for part in titles}
    summary.set_text("\n".join(f"{titles[part]} — {text}" for part, text in parts.items() if text))
    summary.source_ids = sorted({line["message"] for line in shown})
    contradicted = any(map(sources.is_superseded, shown))
    summary.status = MemorySummary.Status.SUPERSEDED if contradicted else MemorySummary.Status.ACTIVE


def _save(summary: MemorySummary) -> None:
    if summary.lines:
        summary.save()
    elif summary.pk:
        summary.delete()
