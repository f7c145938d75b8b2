"""The dashboard's numbers. A chat counts once it has ended, on the day that it began. Imported chats never count."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from chat.console.models import Outcome
from shop.models import Ticket

LENGTHS = (7, 30, 90)


@dataclass(frozen=True)
class Period:
    """Today and the days before it, in the shop's time zone."""

    length: int

    @classmethod
    def chosen(cls, days: str | None) -> "Period":
        return cls(next((length for length in LENGTHS if str(length) == days), LENGTHS[0]))

    @property
    def days(self) -> list[date]:
        today = timezone.localdate()
        return [today - timedelta(days=back) for back in reversed(range(self.length))]

    @property
    def start(self) -> datetime:
        return timezone.make_aware(datetime.combine(self.days[0], time.min))


class Figures:
    """Everything about a period's ended chats, added up from one query."""

    def __init__(self, period: Period) -> None:
        self.period = period
        self._outcomes = Outcome.objects.filter(day__gte=period.days[0])
        self._groups = list(
            self._outcomes.values("day", "kind", "handoff_reason", "rating").annotate(
                chats=Count("*"),
                questions=Sum("spared"),
                prompt=Sum("prompt_tokens"),
                reply=Sum("completion_tokens"),
                paid=Sum("cost"),
            )
        )

    def total(self, what: str) -> int:
        return sum(group[what] for group in self._groups)

    def by(self, field: str, what: str = "chats", kind: str | None = None) -> Counter[Any]:
        totals: Counter[Any] = Counter()
        for group in self._groups:
            if kind in (None, group["kind"]):
                totals[group[field]] += group[what]
        return totals

    def daily(self, what: str = "chats", kind: str | None = None) -> list[int]:
        totals = self.by("day", what, kind)
        return [totals[day] for day in self.period.days]

    def cost(self) -> Decimal | None:
        costs = [group["paid"] for group in self._groups if group["paid"] is not None]
        return sum(costs) if costs else None

    def came_back(self) -> dict[str, int]:
        return self._outcomes.filter(came_back=True).aggregate(
            customers=Count("session__customer", distinct=True), chats=Count("*")
        )


def promises(standing: str, period: Period | None = None) -> QuerySet[Ticket]:
    """Those `kept` on time or kept `late` in the period, or those that are `overdue` now, however old."""
    made = Ticket.objects.filter(kind="promise", customer__isnull=False, customer__erasing_since=None)
    if standing == "overdue":
        return made.filter(status=Ticket.Status.OPEN, due_at__lt=timezone.now())
    done = made.filter(status__in=[Ticket.Status.RESOLVED, Ticket.Status.APPROVED])
    late = Q(decided_at__gt=F("due_at"))
    return (done.filter(decided_at__gte=period.start) if period else done).filter(late if standing == "late" else ~late)
