"""The first page: what waits now, and how the last days went."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import date
from django.utils.translation import gettext as _

from chat.console import figures, pages, unanswered
from chat.console.figures import Figures, Period
from chat.console.models import Outcome
from jobs.models import Job

QUESTIONS_SHOWN = 5


def page(request: HttpRequest) -> HttpResponse:
    period = Period.chosen(request.GET.get("days"))
    context = {
        "title": _("Dashboard"),
        "lengths": figures.LENGTHS,
        "period": period,
        "backlog": Job.objects.due().count(),
    }
    if request.user.has_perm("sessions_app.view_session"):
        counted = Figures(period)
        context |= _outcomes(counted) | _ratings(counted)
        context["paging"], context["questions"] = unanswered.listing(per_page=QUESTIONS_SHOWN)
        if request.user.has_perm("shop.view_ticket"):
            context["promises"] = {name: figures.promises(name, period).count() for name in ("kept", "late", "overdue")}
        if request.user.has_perm("traces.view_trace"):
            context |= _usage(counted)
    return pages.render(request, "dashboard", context)


def _outcomes(counted: Figures) -> dict[str, Any]:
    chats = counted.by("kind")
    whole = sum(chats[kind] for kind in Outcome.RATED)
    return {
        "chats": dict(chats),
        "whole": whole,
        "outcomes": [
            (kind, chats[kind], round(100 * chats[kind] / whole) if whole else None) for kind in Outcome.RATED
        ],
        "chat_chart": _chart(counted.period, {str(kind.label): counted.daily(kind=kind) for kind in Outcome.RATED}),
        "handoffs": counted.by("handoff_reason", kind=Outcome.Kind.HANDED_OVER).most_common(),
        "came_back": counted.came_back(),
        "spared": counted.total("questions"),
    }


def _ratings(counted: Figures) -> dict[str, Any]:
    given = counted.by("rating")
    ratings = [(stars, given[stars]) for stars in range(5, 0, -1)]
    rated = sum(count for _stars, count in ratings)
    mean = sum(stars * count for stars, count in ratings) / rated if rated else None
    return {"ratings": ratings, "rated": rated, "mean_rating": mean}


def _usage(counted: Figures) -> dict[str, Any]:
    """Only what a model's provider reported."""
    chart = _chart(counted.period, {_("Prompt"): counted.daily("prompt"), _("Reply"): counted.daily("reply")})
    return {"tokens": counted.total("prompt") + counted.total("reply"), "cost": counted.cost(), "token_chart": chart}


def _chart(period: Period, series: dict[str, list[int]]) -> dict[str, Any]:
    """`series` and `labels` are drawn by charts.js; `rows` is the same as a table, for screen readers."""
    labels = [date(day, "m-d") for day in period.days]
    return {"labels": labels, "series": series, "rows": list(zip(labels, *series.values(), strict=True))}
