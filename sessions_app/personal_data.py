from django.db.models import Q, QuerySet

from customers.holdings import personal
from sessions_app import signals
from sessions_app.models import EmailAddress, Message, OutgoingEmail, Photo, Session, SessionState, Transition


def _expire(sessions: QuerySet[Session]) -> None:
    signals.sessions_expiring.send(Session, sessions=sessions)
    sessions.delete()


# A chat expires as a whole, counted from when it was stored: for imported history, that is the import.
personal(
    Session,
    omit=("revision", "runner", "leased_until", "portal_url"),
    expires=("conversations", "created_at"),
    expirable=~Q(status=Session.Status.OPEN),
    expire=_expire,
)
personal(Message)
personal(SessionState, via="session__customer")
personal(Transition, via="session__customer")
# A photo goes with its chat, or with its ticket if that expires first. `photos.files` exports the picture itself.
personal(Photo, via="session__customer", omit=("content", "client_id"), expires=("tickets", "ticket__decided_at"))
personal(EmailAddress, omit=("ordered_at",))
personal(OutgoingEmail, omit=("body", "unsubscribe_url"), expires=("conversations", "created_at"))
