"""Chats by their words: English by its stems, Chinese by any run of characters. Masked values are never searched."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from chat.console.models import ChatWords
from customers.models import Customer
from language import lexical, pii
from sessions_app.models import Message, Session

MOST_WORDS = 12
MANY = 1000
SHORTEST_PREFIX = 4
_HAN_RUN = re.compile(f"[{lexical.HAN}]+")


def words_of(messages: Sequence[Message], withheld: Collection[int]) -> str:
    return _searchable(message.text for message in messages if _counts(message, withheld))


def narrow(chats: QuerySet[Session], query: str, customers: QuerySet[Customer]) -> QuerySet[Session]:
    """The chats that hold every word of the query, and those of these customers."""
    needles = _needles(query)
    holds: list[Any] = [GreaterThan(StrIndex("text", Value(needle)), 0) for needle in needles]  # quicker than LIKE
    worded = ChatWords.objects.filter(*holds) if needles else ChatWords.objects.none()
    # A few matches are best found by one pass over the words. Among many, the newest are reached at once.
    if len(ids := list(worded.values_list("pk", flat=True)[:MANY])) < MANY:
        return chats.filter(Q(pk__in=ids) | Q(customer__in=customers))
    return chats.filter(Exists(worded.filter(session=OuterRef("pk"))) | Q(customer__in=customers))


def attach_best_messages(sessions: Iterable[Session], query: str) -> None:
    """Sets each chat's `best_message`: the first of those that hold most of the query's words, or None."""
    needles, chats = _needles(query), {session.pk: session for session in sessions}
    withheld = dict(ChatWords.objects.filter(pk__in=chats).values_list("pk", "withheld"))
    best: dict[Any, tuple[int, Message | None]] = dict.fromkeys(chats, (0, None))
    for message in Message.objects.filter(session__in=withheld).order_by("id"):
        most = best[message.session_id][0]
        if most < len(needles) and _counts(message, withheld[message.session_id]):
            words = _searchable([message.text])
            if (held := sum(needle in words for needle in needles)) > most:
                best[message.session_id] = held, message
    for pk, session in chats.items():
        vars(session)["best_message"] = best[pk][1]


def _counts(message: Message, withheld: Collection[int]) -> bool:
    """Greetings and notices are the same in every chat."""
    routine = message.role == Message.Role.ASSISTANT and not (
        message.reply_to_id or message.external_id or message.extras.get("ticket")
    )
    return not routine and message.pk not in withheld


def _searchable(texts: Iterable[str]) -> str:
    text = lexical.normalise(pii.REFERENCE.sub(" ", "\n".join(texts)))
    words = [*lexical.words(_HAN_RUN.sub(" ", text)), *_HAN_RUN.findall(text)]
    return f" {' '.join(dict.fromkeys(words))} "


def _needles(query: str) -> list[str]:
    """A longer English word or number also finds those that begin with it."""
    words = list(dict.fromkeys(lexical.words(query)))[:MOST_WORDS]
    return [
        word if _HAN_RUN.match(word) else f" {word}" if len(word) >= SHORTEST_PREFIX else f" {word} " for word in words
    ]
