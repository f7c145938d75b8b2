"""Reads a customer's messages, once each and in order. The worker does it, or a turn if that comes first.

`extract` turns messages into findings, outside any transaction; `conflicts.check` then settles them under the lock.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from customers import identity
from jobs import connections
from jobs.queue import enqueue
from language import llm
from memory import conflicts, editing, exclusions, extraction, gate, habits
from memory.extraction import Candidate, Reading, model
from memory.models import Evidence, Finding, MemoryProgress
from sessions_app.models import Message

BATCH = 100
EARLIER = 3  # the messages before one that can change its meaning
LEFT_TO_THE_WORKER = 3
UNUSABLE_ANSWERS = ("malformed", "cut_short", "filtered", "overflow")  # asking again would only cost more
logger = logging.getLogger(__name__)


def extract(customer_id: int) -> bool:
    """Stores what a batch of unread messages states, as findings. Whether there may be more."""
    if unread := list(_after(customer_id, "read_up_to")):
        fresh = [message for message in unread if not message.seen]  # type: ignore[attr-defined]
        read = {each: (reading, _screened(reading.statements)) for each, reading in _read(fresh, _before(fresh))}
        _store(customer_id, unread[-1].pk, read)
    return len(unread) == BATCH


def extract_with_model(message_id: int) -> None:
    """Stores what the LLM finds besides. An outage is raised, so that the job is logged and tried again."""
    usable = Message.objects.filter(pk=message_id).exclude(evidence__state__in=["withdrawn", "unused"])
    if (message := usable.first()) is None:
        return
    connections.release()
    try:
        found = _screened(model.extract(message.text, timezone.localtime(message.sent_at)))
    except llm.LLMError as error:
        if error.code not in UNUSABLE_ANSWERS:
            raise
        logger.warning("The model's reading of message %s is unusable: %s", message_id, error)
        return
    with transaction.atomic():
        if found and identity.lock(message.customer_id).memory_enabled and usable.exists():
            Finding.objects.bulk_create(_findings(message, found))
            enqueue("memory.check_conflicts", message.customer_id, customer_id=message.customer_id)


def catch_up(customer_id: int) -> None:
    """Does now whatever the worker has yet to do, so that memory is right even when it is down."""
    if _after(customer_id, "learnt_up_to").exists():
        _learn(customer_id)


def catch_up_on_statements(customer_id: int, *, pending: bool = True) -> None:
    """One query, as most messages state nothing and a few of those can wait. `pending` includes those in mid-turn."""
    if not pending and not _unread(customer_id, "learnt_up_to").filter(pending=False).exists():
        return
    behind = [message for message in _after(customer_id, "learnt_up_to") if pending or not message.pending]
    fresh = [message for message in behind if not message.seen]  # type: ignore[attr-defined]
    if (
        len(behind) > LEFT_TO_THE_WORKER
        or any(message.external_id for message in behind)
        or any(reading.statements or reading.private for _, reading in _read(fresh, []))
    ):
        _learn(customer_id)


def keep(message: Message, statements: Sequence[Candidate]) -> None:
    """For a turn, whose reading of its message may find more than the worker's."""
    catch_up(message.customer_id)
    if new := conflicts.unconsidered(message, _screened(statements)):
        with transaction.atomic():
            if identity.lock(message.customer_id).memory_enabled:
                for candidate in conflicts.unconsidered(message, new):
                    conflicts.consider(candidate, message)
                editing.publish(message.customer_id)


def is_importing(customer_id: int) -> bool:
    """Whether some imported message has yet to be read."""
    return _unread(customer_id, "read_up_to").exclude(external_id="").exists()


def _learn(customer_id: int) -> None:
    while extract(customer_id):
        pass
    if conflicts.are_due(customer_id):
        conflicts.check(customer_id)


def _unread(customer_id: int, watermark: str) -> QuerySet[Message]:
    done = Coalesce(MemoryProgress.objects.filter(pk=customer_id).values(watermark), 0)
    return Message.objects.filter(customer=customer_id, role=Message.Role.CUSTOMER, pk__gt=done)


def _after(customer_id: int, watermark: str) -> QuerySet[Message]:
    seen = Evidence.objects.filter(message=OuterRef("pk"), told=True)
    return _unread(customer_id, watermark).annotate(seen=Exists(seen)).order_by("pk")[:BATCH]


def _before(messages: list[Message]) -> list[Message]:
    """The last few that were read before these, in their chats."""
    if not messages:
        return []
    chats = {message.session_id for message in messages}
    said = Message.objects.filter(session__in=chats, role=Message.Role.CUSTOMER, pk__lt=messages[-1].pk)
    others = said.exclude(pk__in=[message.pk for message in messages]).only("session", "text")
    return list(others.order_by("-pk")[: BATCH + EARLIER * len(chats) if len(messages) > 1 else EARLIER])


def _read(messages: list[Message], others: list[Message]) -> list[tuple[Message, Reading]]:
    chats: defaultdict[object, list[str]] = defaultdict(list)
    earlier = {}
    for message in sorted([*others, *messages], key=lambda each: each.pk):
        earlier[message.pk] = chats[message.session_id][-EARLIER:]
        chats[message.session_id].append(message.text)
    texts = [(each.text, timezone.localtime(each.sent_at), earlier[each.pk]) for each in messages]
    return list(zip(messages, extraction.read_all(texts), strict=True)) if texts else []


def _screened(candidates: Iterable[Candidate]) -> list[Candidate]:
    return list(filter(None, map(gate.screened, candidates)))


def _findings(message: Message, found: list[Candidate]) -> list[Finding]:
    statements = [candidate.model_dump(mode="json", exclude_defaults=True) for candidate in found]
    return [Finding(customer_id=message.customer_id, message=message, statements=statements)] if found else []


@transaction.atomic
def _store(customer_id: int, last: int, read: dict[Message, tuple[Reading, list[Candidate]]]) -> None:
    enabled = identity.lock(customer_id).memory_enabled
    progress, _ = MemoryProgress.objects.get_or_create(customer_id=customer_id)
    if progress.read_up_to >= last:  # another process read them while this one waited for the lock
        return
    messages = [message for message in read if enabled and message.pk > progress.read_up_to]
    private = [each for each in messages if read[each][0].private or read[each][0].switch_off]
    exclusions.mark(customer_id, [message.pk for message in private], Evidence.State.UNUSED)
    kept = [message for message in messages if message not in private]
    findings = Finding.objects.bulk_create(row for each in kept for row in _findings(each, read[each][1]))
    imported = {message.session_id for message in messages if message.external_id}
    if progress.learnt_up_to >= progress.read_up_to and not (findings or imported):
        progress.learnt_up_to = last
    progress.read_up_to = last
    progress.save(update_fields=["read_up_to", "learnt_up_to"])
    for session_id in imported:
        enqueue("memory.migrate", session_id, customer_id=customer_id)
    for message in filter(_is_for_the_model, kept):
        enqueue("memory.ask_model", message.pk, customer_id=customer_id)
    if (kept and habits.notice(kept[-1])) or private:
        editing.publish(customer_id)


def _is_for_the_model(message: Message) -> bool:
    """An import can hold years of messages, and each would be one paid call."""
    wanted = settings.MEMORY_LLM_EXTRACTION and (settings.MEMORY_LLM_IMPORTS or not message.external_id)
    return bool(wanted) and llm.configured() and model.is_worth_asking(message.text)
