"""Reads a customer's messages, once each and in order. The worker does it, or the next turn if that comes first."""

from datetime import datetime
from functools import lru_cache

from celery import shared_task
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from customers import identity
from jobs.queue import JobTask
from language import llm
from memory import conflicts, editing, grammar, habits
from memory.extraction import Candidate, extract, model, read
from memory.models import Evidence, MemoryProgress
from sessions_app.models import Message

BATCH = 100
LEFT_TO_THE_WORKER = 3


def catch_up(customer_id: int) -> None:
    while unread := _unread(customer_id):
        found = {each.pk: extract(each.text, timezone.localtime(each.sent_at)) for each in unread}
        with transaction.atomic():
            if identity.lock(customer_id).memory_enabled:
                # Another process may have read some of them while this one waited for the lock.
                _learn(customer_id, [each for each in _unread(customer_id) if each.pk in found], found)
            progress = MemoryProgress.objects.filter(pk=customer_id, learnt_up_to__lt=max(found))
            if not progress.update(learnt_up_to=max(found)):
                MemoryProgress.objects.get_or_create(customer_id=customer_id, defaults={"learnt_up_to": max(found)})
        if len(unread) < BATCH:
            return


def catch_up_on_statements(customer_id: int) -> None:
    """For a turn. Most messages state nothing, and a few of those can wait, which saves it a transaction."""
    unread = _unread(customer_id)
    if len(unread) > LEFT_TO_THE_WORKER or any(may_state(each.text, each.sent_at) for each in unread):
        catch_up(customer_id)


@lru_cache(maxsize=256)
def may_state(text: str, sent_at: datetime) -> bool:
    return bool(extract(text, timezone.localtime(sent_at)) or grammar.cue("correction").match(grammar.fold(text)))


@shared_task(base=JobTask, name="memory.learn")
def learn(customer_id: str) -> None:
    catch_up(int(customer_id))


@shared_task(base=JobTask, name="memory.ask_model", max_attempts=3)
def ask_model(message_id: str) -> None:
    """Adds what the LLM finds in a message and the rules did not. If the LLM is down, the rules' findings stand."""
    usable = Message.objects.filter(pk=message_id).exclude(evidence__state__in=["withdrawn", "unused"])
    if (message := usable.first()) is None:
        return
    try:
        candidates = model.extract(message.text, timezone.localtime(message.sent_at))
    except llm.LLMError:
        return
    with transaction.atomic():
        if identity.lock(message.customer_id).memory_enabled and candidates and usable.exists():
            known = set(message.evidence.values_list("key", flat=True))
            for candidate in candidates:
                if candidate.key not in known:
                    conflicts.consider(candidate, message)
            editing.publish(message.customer_id)


def _unread(customer_id: int) -> QuerySet[Message]:
    done = Coalesce(MemoryProgress.objects.filter(pk=customer_id).values("learnt_up_to"), 0)
    messages = Message.objects.filter(customer=customer_id, role=Message.Role.CUSTOMER, pk__gt=done)
    return messages.annotate(seen=Exists(Evidence.objects.filter(message=OuterRef("pk")))).order_by("pk")[:BATCH]


def _learn(customer_id: int, messages: list[Message], found: dict[int, list[Candidate]]) -> None:
    fresh = [message for message in messages if not message.seen]  # type: ignore[attr-defined]
    statements = 0
    for message in sorted(fresh, key=lambda each: (each.sent_at, each.pk)):
        for candidate in found[message.pk] or _corrections(message):
            conflicts.consider(candidate, message)
            statements += 1
        if _is_for_the_model(message):
            ask_model.enqueue(message.pk, customer_id=customer_id)
    noticed = bool(fresh) and habits.notice(fresh[-1])
    if statements or noticed:
        editing.publish(customer_id)


def _is_for_the_model(message: Message) -> bool:
    """An import can hold years of messages, and each would be one paid call."""
    wanted = settings.MEMORY_LLM_EXTRACTION and (settings.MEMORY_LLM_IMPORTS or not message.external_id)
    return bool(wanted) and llm.configured() and model.is_worth_asking(message.text)


def _corrections(message: Message) -> tuple[Candidate, ...]:
    if not may_state(message.text, message.sent_at):
        return ()
    said = Message.objects.filter(session=message.session_id, role=Message.Role.CUSTOMER, pk__lt=message.pk)
    earlier = list(said.order_by("-pk").values_list("text", flat=True)[:1])
    return read(message.text, timezone.localtime(message.sent_at), earlier=earlier).statements
