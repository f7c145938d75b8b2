"""A session opens, is renewed by each message, and is closed or expires."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from customers import identity
from customers.models import Customer
from sessions_app import signals, transitions, updates
from sessions_app.models import Session, SessionState
from sessions_app.state import State


@transaction.atomic
def open_session(customer: Customer, *, language: str = "") -> Session:
    identity.lock(customer.pk)
    session = Session.objects.create(customer=customer, language=language or customer.language)
    SessionState.objects.create(session=session)
    return session


@transaction.atomic
def close_session(session: Session) -> None:
    updates.lock(session)
    _end(session, Session.Status.CLOSED)


def find(session_id: UUID) -> Session | None:
    """Brought up to date: one that has sat idle is found expired."""
    session = next(iter(_with_customer(session_id)), None)
    if session:
        expire_if_idle(session)
    return session


def _with_customer(session_id: UUID) -> QuerySet[Session]:
    return Session.objects.select_related("customer").filter(pk=session_id, customer__erasing_since=None)


def idle() -> QuerySet[Session]:
    """A customer who waits for a person is not idle in the usual sense, and keeps their place much longer."""
    now = timezone.now()
    return Session.objects.filter(
        Q(handler=Session.Handler.ASSISTANT) | Q(last_active_at__lt=now - timedelta(hours=settings.HANDOFF_IDLE_HOURS)),
        status=Session.Status.OPEN,
        last_active_at__lt=now - timedelta(minutes=settings.SESSION_IDLE_MINUTES),
    )


def expire_if_idle(session: Session) -> None:
    recently = timezone.now() - timedelta(minutes=settings.SESSION_IDLE_MINUTES)
    if session.status != Session.Status.OPEN or session.last_active_at >= recently:
        return
    with transaction.atomic():
        updates.lock(session)
        if idle().filter(pk=session.pk).exists():
            _end(session, Session.Status.EXPIRED)


def unfinished_state(customer: Customer, *, before: Session | None = None) -> State | None:
    """The state of the customer's latest other session in which anything happened, if it left a task open."""
    states = SessionState.objects.filter(session__customer=customer).exclude(status="initial")
    if before is not None:
        states = states.exclude(session=before)
    data = states.order_by("-session__last_active_at").values_list("data", flat=True).first()
    state = transitions.from_json(data or {})
    return state if state.unfinished else None


@transaction.atomic
def rate(session: Session, rating: int) -> None:
    updates.lock(session)
    updates.announce(session, rating=rating)


def _end(session: Session, status: Session.Status) -> None:
    if session.status == Session.Status.OPEN:
        updates.announce(session, status=status, ended_at=timezone.now())
        signals.session_ended.send(Session, session=session)
