"""From a customer's message to its answer. Messages queue in the database, and whoever holds the lease answers them."""

import logging
import time
import uuid
from collections.abc import Sequence

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from chat import turn
from chat.dialogue import door
from chat.dialogue.opening import welcome
from customers.identity import CustomerGone
from jobs import connections
from sessions_app import changes, handoff, lease, messages, wakeups
from sessions_app.models import Message, Session

LONGEST_PAUSE = 0.25
logger = logging.getLogger(__name__)


def greet(session: Session) -> Message:
    reply = welcome(session.customer, session)
    return messages.append(session, Message.Role.ASSISTANT, reply.text, extras=turn.extras_of(reply))


def converse(
    session: Session, text: str, *, client_id: str, action: str = "", photos: Sequence[int] = ()
) -> tuple[Message, Message | None]:
    """Stores the message, waits for its turn to finish here or elsewhere, and returns it with its reply."""
    extras: dict[str, object] = {"action": door.offered(session, action)} if action else {}
    extras |= {"photos": list(photos)} if photos else {}
    text = text if action else door.with_address_vaulted(session, text)
    message = messages.append(session, Message.Role.CUSTOMER, text, client_id=client_id, pending=True, extras=extras)
    pause = 0.01
    while True:
        answered_here = message.pending and answer_pending(session, up_to=message.pk)
        found = next(iter(_with_reply(message.pk)), None)
        if found is None:
            raise CustomerGone
        if not found.pending:
            if not answered_here:
                session.refresh_from_db()
            return found, getattr(found, "reply", None)
        connections.release()
        time.sleep(pause := min(pause * 1.5, LONGEST_PAUSE))


def _with_reply(pk: int) -> QuerySet[Message]:
    return Message.objects.select_related("reply").filter(pk=pk)


def answer_pending(session: Session, *, up_to: int | None = None) -> bool:
    """Answers waiting messages in order. False if somebody else is already doing so."""
    with lease.attempt(session) as runner:
        while runner and (fragments := _next_fragments(session)):
            if session.runner != runner or (up_to is not None and fragments[0].pk > up_to):
                break
            _answer(session, fragments, runner)
    return runner is not None


def _next_fragments(session: Session) -> list[Message]:
    fragments: list[Message] = []
    for message in messages.pending(session.pk):
        if fragments and not turn.may_join(fragments, message):
            break
        fragments.append(message)
    if fragments:
        changes.reread(session)
    return fragments


def _answer(session: Session, fragments: list[Message], runner: uuid.UUID) -> None:
    waiting = Message.objects.filter(pk__in=[fragment.pk for fragment in fragments], pending=True)
    if session.handler != Session.Handler.ASSISTANT:
        waiting.update(pending=False)
        return
    wakeups.publish(session.pk, draft="")
    try:
        turn.take_turn(session, fragments, runner)
    except (CustomerGone, OperationalError, InterfaceError):
        raise  # the messages stay pending, and are resumed when the database is back
    except Exception:  # one message that cannot be handled must not block those behind it
        logger.exception("A turn failed")
        with transaction.atomic():
            changes.lock(session)
            if waiting.update(pending=False):
                with handoff.in_language_of(session):
                    apology = _("Sorry, something went wrong on our side. Please try again, or ask for a person.")
                messages.append_locked(session, Message.Role.ASSISTANT, apology, reply_to=fragments[-1])
