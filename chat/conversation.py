"""From a customer's message to its answer. Messages queue in the database, and whoever holds the lease answers them."""

import logging
import time
import uuid
from collections.abc import Sequence
from dataclasses import replace

from django.db import InterfaceError, OperationalError, transaction
from django.utils.translation import gettext as _

from chat import intake, turn
from customers.identity import CustomerGone
from jobs import connections
from sessions_app import handoff, lease, messages, transitions, updates, wakeups
from sessions_app.models import Message, Session
from shop.models import ConfirmedChange, Ticket

LONGEST_PAUSE = 0.25
logger = logging.getLogger(__name__)
Exchange = tuple[Message, Message | None]


def converse(session: Session, text: str, *, client_id: str, action: str = "", photos: Sequence[int] = ()) -> Exchange:
    """Stores the message, waits for its turn to finish here or elsewhere, and returns it with its reply."""
    extras: dict[str, object] = {"action": intake.offered(session, action)} if action else {}
    extras |= {"photos": list(photos)} if photos else {}
    text = text if action else intake.with_address_vaulted(session, text)
    with transaction.atomic():
        message = messages.append(
            session, Message.Role.CUSTOMER, text, client_id=client_id, pending=True, extras=extras
        )
        runner = lease.take(session) if message.pending else None
    pause = 0.01
    while True:
        if runner and (answered := _answer_in_order(session, runner, up_to=message.pk)):
            return answered
        found = Message.objects.select_related("reply").filter(pk=message.pk).first()
        if found is None:
            raise CustomerGone
        if not found.pending:
            updates.reread(session)
            return found, getattr(found, "reply", None)
        connections.release()
        time.sleep(pause := min(pause * 1.5, LONGEST_PAUSE))
        runner = lease.take(session)


def answer_pending(session: Session) -> None:
    """Unless somebody else is doing so."""
    if runner := lease.take(session):
        _answer_in_order(session, runner)


def _answer_in_order(session: Session, runner: uuid.UUID, *, up_to: int | None = None) -> Exchange | None:
    """Returns the message `up_to` with its reply, if it was answered here."""
    with lease.holding(session, runner):
        while fragments := _next_fragments(session):
            if session.runner != runner or (up_to is not None and fragments[0].pk > up_to):
                break
            last = fragments[-1].pk == up_to
            if (reply := _answer(session, fragments, runner, last=last)) and last:
                return fragments[-1], reply
    return None


def _next_fragments(session: Session) -> list[Message]:
    fragments: list[Message] = []
    for message in messages.pending(session):
        if fragments and not turn.may_join(fragments, message):
            break
        fragments.append(message)
    return fragments


def _answer(session: Session, fragments: list[Message], runner: uuid.UUID, *, last: bool) -> Message | None:
    if session.handler == Session.Handler.ASSISTANT:
        wakeups.publish(session.pk, draft="")
    try:
        return turn.take_turn(session, fragments, runner, last=last)
    except (CustomerGone, OperationalError, InterfaceError):
        raise  # the messages stay pending, and are resumed when the database is back
    except Exception:  # one message that cannot be handled must not block those behind it
        logger.exception("A turn failed")
        _apologise(session, fragments)
        return None


@transaction.atomic
def _apologise(session: Session, fragments: list[Message]) -> None:
    updates.lock(session)
    waiting = Message.objects.filter(pk__in=[fragment.pk for fragment in fragments], pending=True)
    if not waiting.update(pending=False) or session.handler != Session.Handler.ASSISTANT:
        return
    state = transitions.load(session)
    with handoff.in_language_of(session):
        apology = _("Sorry, something went wrong on our side. Please try again, or ask for a person.")
        if state.proposal and _went_through(session, state.proposal.id):
            apology = _(
                "Your request went through, but then something went wrong on our side. There is no need to ask again."
            )
            ended = replace(state, phase="closing", proposal=None, question=None, stop_reason="completed")
            transitions.save(session, ended, "carried out before a failure")
    messages.append_locked(session, Message.Role.ASSISTANT, apology, reply_to=fragments[-1])


def _went_through(session: Session, key: str) -> bool:
    theirs = {"customer": session.customer_id, "key": key}
    return ConfirmedChange.objects.filter(finished=True, **theirs).exists() or Ticket.objects.filter(**theirs).exists()
