"""The article that staff have chosen for a question, which overrules the search."""

import threading
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache, cached
from django.db.models import Count, Max, Q, QuerySet, Sum

from chat.understanding.models import Pin
from language import embeddings, lexical, pii

MOST_PINS = 2000
# A rewording must be close in meaning and share words: either alone takes gift cards for gift wrapping.
SAME_MEANING, SHARED_WORDS = 0.88, 0.5


@dataclass(frozen=True)
class Loaded:
    by_wording: dict[str, Pin]
    with_terms: list[tuple[Pin, frozenset[str]]]


def find(text: str) -> Pin | None:
    """The pin for this question or a close rewording. One query tells each process whether the pins have changed."""
    version = _in_force().aggregate(count=Count("pk"), ids=Sum("pk"), changed=Max("updated_at"))
    if not version["count"]:
        return None
    loaded = _load(*version.values())
    if same := loaded.by_wording.get(wording(text)):
        return same
    terms = set(lexical.terms(text))
    alike = [pin for pin, own in loaded.with_terms if len(terms & own) > SHARED_WORDS * (len(terms) * len(own)) ** 0.5]
    if not alike or (encoded := embeddings.encode([text, *(pin.text for pin in alike)])) is None:
        return None
    closeness = [each.vector @ encoded[0].vector for each in encoded[1:]]
    return alike[np.argmax(closeness)] if max(closeness) >= SAME_MEANING else None


def wording(text: str) -> str:
    """The same for texts that differ only in case, spacing, punctuation or masked values."""
    return "".join(filter(str.isalnum, lexical.normalise(pii.REFERENCE.sub("", text))))


def forget_cached() -> None:
    _load.cache_clear()


def _in_force() -> QuerySet[Pin]:
    return Pin.objects.filter(Q(article=None) | Q(article__published=True))


@cached(LRUCache(1), lock=threading.Lock())
def _load(*_version: object) -> Loaded:
    newest = {wording(pin.text): pin for pin in reversed(_in_force().order_by("-updated_at")[:MOST_PINS])}
    newest.pop("", None)
    return Loaded(newest, [(pin, frozenset(lexical.terms(pin.text))) for pin in newest.values()])
