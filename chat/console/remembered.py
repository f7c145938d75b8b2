"""The memory half of a customer's page: each memory with its story, and a recall tried by hand."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import IntegerField, Value
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from memory import catalogue, decay, exclusions, facts
from memory.models import MemorySummary, PastValue, UserMemory
from memory.recall.search import Recalled, recall
from sessions_app.models import Message
from shop.masking import mask

SHOWN = 100
TRIED = 8


@dataclass(frozen=True)
class Story:
    """One key. A masked memory has no topic, value, source or past here, since each would give it away."""

    label: str
    memory: UserMemory | None  # None once the key only has a past
    strength: float = 0
    source: Message | None = None
    past: tuple[PastValue, ...] = ()  # newest first

    @property
    def texts(self) -> list[str]:
        current = [self.memory.value] if self.memory and not self.memory.masked else []
        return [*current, *(row.value for row in self.past), *([self.source.text] if self.source else [])]


@dataclass(frozen=True)
class Trial:
    found: Recalled
    relevant: bool  # whether the assistant would have been given it
    source: tuple[UUID, int | None] | None  # its chat, and the message in it


class RecallForm(forms.Form):
    query = forms.CharField(max_length=500, error_messages={"required": _("Write something first.")})


def label(key: str) -> str:
    return facts.label(key, translation.get_language() or "en")


def stories(customer: Customer, user: Any) -> list[Story]:
    """Hard constraints first, then the most important."""
    memories = UserMemory.objects.of(customer).select_related("source_message").defer("vector")
    past: dict[str, list[PastValue]] = {}
    if user.has_perm("memory.view_pastvalue"):
        for row in customer.past_values.order_by("-replaced_at")[: 5 * SHOWN]:
            past.setdefault(row.key, []).append(row)
    withdrawn, now, found = exclusions.of(customer).withdrawn, timezone.now(), []
    for memory in memories.order_by("-hard", "-importance", "key")[:SHOWN]:
        strength = decay.strength(memory, now)
        if memory.masked:
            found.append(Story(label(catalogue.without_topic(memory.key)), memory, strength))
        else:
            source = None if memory.inferred or memory.source_message_id in withdrawn else memory.source_message
            found.append(Story(label(memory.key), memory, strength, source, tuple(past.get(memory.key, ()))))
    held = set(memories.values_list("key", flat=True))
    return found + [Story(label(key), None, past=tuple(rows)) for key, rows in past.items() if key not in held]


def try_recall(customer: Customer, query: str) -> list[Trial]:
    """The best matches, including those that fall below the threshold, so that staff can see why."""
    masked = mask(customer, query, store=False)
    relevant = recall(customer, masked, k=TRIED)
    passed = {(found.kind, found.id) for found in relevant}
    rest = [found for found in recall(customer, masked, k=TRIED, floor=False) if (found.kind, found.id) not in passed]
    best = [*relevant, *rest][:TRIED]
    sources = _sources(best)
    return [Trial(found, found in relevant, sources.get((found.kind, found.id))) for found in best]


def _sources(results: list[Recalled]) -> dict[tuple[str, int], tuple[UUID, int | None]]:
    chat_and_message = {
        "message": Message.objects.values_list("pk", "session", "id"),
        "fact": UserMemory.objects.values_list("pk", "source_message__session", "source_message"),
        "summary": MemorySummary.objects.values_list("pk", "session", Value(None, IntegerField())),
    }
    return {
        (kind, pk): (chat, message)
        for kind, rows in chat_and_message.items()
        for pk, chat, message in rows.filter(pk__in=[found.id for found in results if found.kind == kind])
        if chat
    }
