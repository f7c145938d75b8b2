"""Checks what extraction found against what is remembered, in the order in which it was said."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F

from customers import identity
from memory import catalogue, editing
from memory.conflicts.resolution import consider
from memory.extraction import Candidate
from memory.models import Evidence, Finding, MemoryProgress
from sessions_app.models import Message

BATCH = 50
State = Evidence.State


def are_due(customer_id: int) -> bool:
    return MemoryProgress.objects.filter(pk=customer_id, learnt_up_to__lt=F("read_up_to")).exists()


def check(customer_id: int) -> None:
    while _check_some(customer_id):
        pass


def unconsidered(message: Message, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The turn, the worker and a model may each read one message. A key counts once, as whoever came first read it."""
    keys = set(message.evidence.filter(told=True).values_list("key", flat=True)) if candidates else set()
    return [each for each in candidates if not keys & {"", each.key, catalogue.without_topic(each.key)}]


@transaction.atomic
def _check_some(customer_id: int) -> bool:
    """Whether more are left."""
    identity.lock(customer_id)
    waiting = Finding.objects.filter(customer=customer_id).select_related("message")
    findings = list(waiting.order_by("message__sent_at", "message", "pk")[:BATCH])
    for finding in findings:
        for candidate in unconsidered(finding.message, [Candidate(**each) for each in finding.statements]):
            consider(candidate, finding.message)
    Finding.objects.filter(pk__in=[finding.pk for finding in findings]).delete()
    released = len(findings) < BATCH and _finish(customer_id)
    if findings or released:
        editing.publish(customer_id)
    return len(findings) == BATCH


def _finish(customer_id: int) -> bool:
    """Whether any imported message, hidden until it was known to say nothing forgotten, has now come into view."""
    progress = MemoryProgress.objects.filter(pk=customer_id)
    progress.update(learnt_up_to=F("read_up_to"))
    unread = Evidence.objects.filter(customer=customer_id, state=State.UNREAD)
    still_to_read = unread.filter(message__role=Message.Role.CUSTOMER, message__gt=progress.values("read_up_to"))
    return unread.exists() and not still_to_read.exists() and bool(unread.delete())
