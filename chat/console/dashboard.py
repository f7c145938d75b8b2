"""The first page: what waits now, and how the last days went."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import date
from django.utils.translation import gettext as _

from chat.console import figures, pages, questions
from jobs.models import Job

LENGTHS = ("7", "30", "90")


def page(request: HttpRequest) -> HttpResponse:
    period = figures.Period(int(request.GET["days"] if request.GET.get("days") in LENGTHS else LENGTHS[0]))
    context = {
        "title": _("Dashboard"),
        "lengths": map(int, LENGTHS),
        "period": period,
        "backlog": Job.objects.due().count(),
    }
    if request.user.has_perm("sessions_app.view_session"):
        context |= _about_chats(period)
    if request.user.has_perm("traces.view_trace"):
        context |= _about_tokens(period)
    return pages.render(request, "dashboard", context)


def _about_chats(period: figures.Period) -> dict[str, Any]:
    daily = figures.chats_by_day(period)
    return {
        "totals": figures.chat_totals(period),
        "chat_chart": _chart(period, {_("Assistant alone"): daily["alone"], _("Handed to staff"): daily["handed"]}),
        "handoffs": figures.handoffs_by_reason(period),
        "ratings": figures.ratings(period),
        "questions": questions.unanswered(period.start),
    }


def _about_tokens(period: figures.Period) -> dict[str, Any]:
    daily = figures.tokens_by_day(period)
    chart = _chart(period, {_("Prompt"): daily["prompt"], _("Reply"): daily["reply"]})
    return {"usage": figures.token_totals(period), "token_chart": chart}


def _chart(period: figures.Period, series: dict[str, list[float]]) -> dict[str, Any]:
    """`series` and `labels` are drawn by charts.js; `rows` is the same as a table, for screen readers."""
    labels = [date(day, "m-d") for day in period.days]
    return {"labels": labels, "series": series, "rows": list(zip(labels, *series.values(), strict=True))}
