"""Which open chats are in which queue, and how long each customer has waited for a person."""

from typing import Any

from django.db.models import Case, Count, F, Max, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Left
from django.utils.translation import gettext_lazy as _

from sessions_app.models import Message, Session

QUEUES = {
    "team": _("All for staff"),
    "waiting": _("Unassigned"),
    "mine": _("Mine"),
    "assistant": _("With the assistant"),
}
ORDERS = {"wait": _("Longest wait"), "risk": _("Highest risk"), "assignee": _("Assignee")}

_WITH_ASSISTANT = Q(handler=Session.Handler.ASSISTANT)
_UNASSIGNED = ~_WITH_ASSISTANT & (Q(assignee=None) | Q(assignee__is_active=False))
_LONGEST_WAIT = (F("waiting_since").asc(nulls_last=True), "-last_active_at")
_SORTING = {
    "wait": _LONGEST_WAIT,
    "risk": ("-risk_rank", *_LONGEST_WAIT),
    "assignee": (F("assignee__username").asc(nulls_first=True), *_LONGEST_WAIT),
}


def chats(user: Any, queue: str, order: str) -> QuerySet[Any]:
    last_words = _messages(Message.Role.CUSTOMER).order_by("-id").values(start=Left("text", 200))[:1]
    rank = Case(When(state__data__risk_level="high", then=2), When(state__data__risk_level="medium", then=1), default=0)
    rows = _with_wait(_open().filter(_conditions(user)[queue])).select_related("customer", "assignee", "state")
    return rows.annotate(last_words=Subquery(last_words), risk_rank=rank).order_by(*_SORTING[order])


def sizes(user: Any) -> dict[str, int]:
    return _open().aggregate(**{name: Count("pk", filter=rule) for name, rule in _conditions(user).items()})


def needing(user: Any) -> QuerySet[Any]:
    """Chats that nobody has taken, and this user's own in which the customer waits."""
    return _with_wait(_open()).filter(_UNASSIGNED | Q(assignee=user, waiting_since__isnull=False))


def version(user: Any, queue: str) -> str:
    """Changes whenever a chat enters, leaves or changes in the queue."""
    rows = _open().filter(_conditions(user)[queue])
    return "-".join(map(str, rows.aggregate(Count("pk"), Sum("revision"), Max("last_active_at")).values()))


def _open() -> QuerySet[Session]:
    return Session.objects.filter(status=Session.Status.OPEN, customer__erasing_since=None)


def _conditions(user: Any) -> dict[str, Q]:
    started = Q(revision__gt=0)  # a customer who only opened the page has nothing to show
    return {
        "team": ~_WITH_ASSISTANT,
        "waiting": _UNASSIGNED,
        "mine": Q(assignee=user),
        "assistant": _WITH_ASSISTANT & started,
    }


def _messages(role: str) -> QuerySet[Message]:
    return Message.objects.filter(session=OuterRef("pk"), role=role)


def _with_wait(sessions: QuerySet[Session]) -> QuerySet[Any]:
    """The wait runs from the handoff until staff first answer, and after that from the first unanswered message."""
    answered_at = _messages(Message.Role.STAFF).order_by("-id").values("created_at")[:1]
    unanswered = _messages(Message.Role.CUSTOMER).filter(created_at__gt=OuterRef("answered_at")).order_by("id")
    return sessions.alias(answered_at=Subquery(answered_at)).annotate(
        waiting_since=Case(
            When(_WITH_ASSISTANT, then=None),
            When(answered_at__gte=F("handed_off_at"), then=Subquery(unanswered.values("created_at")[:1])),
            default=F("handed_off_at"),
        )
    )
