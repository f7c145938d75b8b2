"""The dashboard's numbers. A chat counts on the day that it began, if it is live and the customer wrote in it."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Avg, Count, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from chat.traces.models import Trace
from sessions_app.models import Message, Session

_HANDED_OFF = Q(handed_off_at__isnull=False)
_ENDED = ~Q(status=Session.Status.OPEN)


@dataclass(frozen=True)
class Period:
    """Today and the days before it, in the shop's time zone."""

    length: int

    @property
    def days(self) -> list[date]:
        today = timezone.localdate()
        return [today - timedelta(days=back) for back in reversed(range(self.length))]

    @property
    def start(self) -> datetime:
        return timezone.make_aware(datetime.combine(self.days[0], time.min))

    def daily(self, rows: QuerySet[Any], **totals: Any) -> dict[str, list[float]]:
        """Each total for each day, by `created_at`."""
        grouped = rows.order_by().values(day=TruncDate("created_at")).annotate(**totals)
        found = {row["day"]: row for row in grouped}
        return {name: [found.get(day, {}).get(name) or 0 for day in self.days] for name in totals}


def chat_totals(period: Period) -> dict[str, Any]:
    totals = _chats(period).aggregate(
        chats=Count("pk"),
        handoffs=Count("pk", filter=_HANDED_OFF),
        ended=Count("pk", filter=_ENDED),
        ended_without_staff=Count("pk", filter=_ENDED & ~_HANDED_OFF),
        ratings=Count("rating"),
        mean_rating=Avg("rating"),
    )
    share = totals["ended_without_staff"] / totals["ended"] if totals["ended"] else None
    return totals | {"percent_without_staff": None if share is None else round(100 * share)}


def chats_by_day(period: Period) -> dict[str, list[float]]:
    return period.daily(_chats(period), alone=Count("pk", filter=~_HANDED_OFF), handed=Count("pk", filter=_HANDED_OFF))


def handoffs_by_reason(period: Period) -> list[tuple[str, int]]:
    reasons = _chats(period).filter(_HANDED_OFF).values_list("handoff_reason")
    return list(reasons.annotate(count=Count("pk")).order_by("-count", "handoff_reason"))


def ratings(period: Period) -> list[tuple[int, int]]:
    counts = dict(_chats(period).values_list("rating").annotate(Count("pk")))
    return [(stars, counts.get(stars, 0)) for stars in range(5, 0, -1)]


def token_totals(period: Period) -> dict[str, Any]:
    """Only what a model's provider reported: the built-in planner uses no tokens."""
    return _traces(period).aggregate(
        tokens=Sum("prompt_tokens", default=0) + Sum("completion_tokens", default=0), cost=Sum("cost")
    )


def tokens_by_day(period: Period) -> dict[str, list[float]]:
    return period.daily(_traces(period), prompt=Sum("prompt_tokens"), reply=Sum("completion_tokens"))


def _traces(period: Period) -> QuerySet[Trace]:
    return Trace.objects.filter(created_at__gte=period.start)


def _chats(period: Period) -> QuerySet[Session]:
    wrote = Message.objects.filter(session=OuterRef("pk"), role=Message.Role.CUSTOMER)
    return Session.objects.filter(Exists(wrote), imported=False, created_at__gte=period.start)
