"""Who answers a session: the assistant, nobody yet, or a member of staff. The customer is told of each change."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from sessions_app import lifecycle, messages, transitions, unread, updates
from sessions_app.models import Message, Session
from shop import webhooks


def in_language_of(session: Session) -> translation.override:
    return translation.override("zh-hans" if session.language == "zh" else "en")


def notify(session: Session, text: str, **extras: object) -> Message:
    """A line from the shop that is nobody's answer, on a locked session."""
    return messages.append_locked(session, Message.Role.ASSISTANT, text, extras={"notice": True, **extras})


def notify_of_decision(session: Session, text: str, ticket_id: int) -> Message:
    """Unlike other notices, it is unread until the customer has seen it. On a locked session."""
    unread.mail_later(session.customer_id)
    extras = {"notice": True, "ticket": ticket_id}
    return messages.append_locked(session, Message.Role.ASSISTANT, text, extras=extras, unread=True)


def request(session: Session, reason: str) -> None:
    """On a locked session. The reply of the turn that asks for this tells the customer."""
    if session.handler == Session.Handler.ASSISTANT:
        updates.announce(session, handler=Session.Handler.WAITING, handoff_reason=reason, handed_off_at=timezone.now())
        payload = {"session_id": str(session.pk), "customer_id": session.customer.external_id, "reason": reason}
        webhooks.emit("session.handoff", payload, customer=session.customer)


@transaction.atomic
def take_over(session: Session, user: User | None, *, name: str = "") -> None:
    """From here on, a reply that the assistant is still making is discarded.

    A staff tool with an API token has no `user`, and leaves the chat with whoever has it.
    """
    updates.lock(session)
    if session.handler == Session.Handler.STAFF and (user is None or session.assignee_id == user.pk):
        return
    updates.announce(
        session,
        handler=Session.Handler.STAFF,
        assignee_id=user.pk if user else session.assignee_id,
        handoff_reason=session.handoff_reason or "taken_over",
        handed_off_at=session.handed_off_at or timezone.now(),
    )
    transitions.save(session, replace(transitions.load(session), stop_reason="handoff"), "taken over by staff")
    name = user.first_name if user else name
    with in_language_of(session):
        notify(session, _("%(name)s has joined the chat.") % {"name": name or _("A member of our team")})


@transaction.atomic
def reply_as_staff(session: Session, user: User | None, text: str, *, client_id: str = "", name: str = "") -> Message:
    take_over(session, user, name=name)
    unread.mail_later(session.customer_id)
    speaker = user.first_name if user else name
    return messages.append(
        session, Message.Role.STAFF, text, client_id=client_id, author=user, speaker=speaker, unread=True
    )


@transaction.atomic
def hand_back(session: Session) -> None:
    updates.lock(session)
    if session.handler == Session.Handler.ASSISTANT:
        return
    updates.announce(session, handler=Session.Handler.ASSISTANT, assignee_id=None)
    transitions.save(session, transitions.load(session).handed_back(), "handed back to the assistant")
    with in_language_of(session):
        notify(session, _("You are chatting with the assistant again."))


@transaction.atomic
def resolve(session: Session) -> None:
    updates.lock(session)
    if session.status == Session.Status.OPEN:
        with in_language_of(session):
            notify(session, _("Our team has marked this chat as resolved."))
        lifecycle.close_session(session)
