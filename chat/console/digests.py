"""What is derived from a chat for staff: its words, its poor answers and its outcome. A turn writes none of it."""

import time
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from chat.console import chat_search, outcomes, unanswered
from chat.console.models import ChatWords
from customers import identity
from customers.models import Customer
from memory import exclusions
from sessions_app.models import Session

BATCH = 500


def write(session_id: Any) -> None:
    """If the chat changes meanwhile, the revision that is stored shows that this must be done again."""
    session = Session.objects.select_related("customer").filter(pk=session_id).first()
    if session is None:
        return
    messages = list(session.messages.order_by("id"))
    withheld = exclusions.of(session.customer).withdrawn & {message.pk for message in messages}
    words = {
        "revision": session.revision,
        "withheld": sorted(withheld),
        "text": chat_search.words_of(messages, withheld),
    }
    with transaction.atomic():
        customer = identity.lock(session.customer_id)
        if customer.withdrawals != session.customer.withdrawals or not Session.objects.filter(pk=session.pk).exists():
            return
        ChatWords.objects.update_or_create(session=session, defaults=words)
        if not session.imported:
            unanswered.record(session, messages)
            if session.status != Session.Status.OPEN:
                outcomes.record(session, messages)


def stale() -> QuerySet[Session]:
    """Open chats that have moved on, ended ones that were rated later, imports, and chats from before an upgrade."""
    erasing = Customer.objects.filter(erasing_since__isnull=False)
    current = ChatWords.objects.filter(session=OuterRef("pk"), revision=OuterRef("revision"))
    return Session.objects.filter(~Exists(current)).exclude(customer__in=erasing)


def catch_up(sessions: QuerySet[Session], seconds: float) -> bool:
    """Writes the newest first, until the time is up. True if some may be left."""
    deadline = time.monotonic() + seconds
    ids = list(sessions.order_by("-last_active_at").values_list("pk", flat=True)[:BATCH])
    for session_id in ids:
        if time.monotonic() > deadline:
            return True
        with suppress(identity.CustomerGone):
            write(session_id)
    return len(ids) == BATCH
