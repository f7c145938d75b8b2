from django.db.models import Q, QuerySet

from customers.holdings import personal
from sessions_app import signals
from sessions_app.models import Message, Session, SessionState, Transition


def _expire(sessions: QuerySet[Session]) -> None:
    signals.sessions_expiring.send(Session, sessions=sessions)
    sessions.delete()


# A chat expires as a whole, counted from when it was stored: for imported history, that is the import.
personal(
    Session,
    omit=("revision", "runner", "leased_until"),
    expires=("conversations", "created_at"),
    expirable=~Q(status=Session.Status.OPEN),
    expire=_expire,
)
personal(Message)
personal(SessionState, via="session__customer")
personal(Transition, via="session__customer")
