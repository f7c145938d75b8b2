"""Prometheus metrics. They are read from the database, so any web process answers for all of them."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db.models import Count, Min, QuerySet, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from chat.traces.models import Trace
from jobs.models import Job
from sessions_app.models import Session

WINDOW = timedelta(minutes=5)
QUANTILES = (0.5, 0.95, 1.0)


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(
            "Send METRICS_TOKEN as a bearer token.\n", "text/plain", 401, headers={"WWW-Authenticate": "Bearer"}
        )
    return HttpResponse(generate_latest(Figures()), CONTENT_TYPE_LATEST)


class Figures(Collector):
    """Gauges over a window, not counters: retention and erasure delete traces, and a counter must never fall."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = timezone.now()
        yield from _turns(Trace.objects.filter(created_at__gte=now - WINDOW))
        yield _counted("open_sessions", "Open chats.", Session.objects.filter(status=Session.Status.OPEN), "handler")
        due = Job.objects.due().aggregate(count=Count("pk"), since=Min("due_at"))
        lag = max((now - (due["since"] or now)).total_seconds(), 0)
        yield GaugeMetricFamily("regulars_backlog", "Background jobs due or running.", due["count"])
        yield GaugeMetricFamily("regulars_backlog_seconds", "How long the oldest has waited.", lag)
        yield GaugeMetricFamily(
            "regulars_parked", "Jobs that failed for good.", Job.objects.filter(parked=True).count()
        )


def _turns(traces: QuerySet[Trace]) -> Iterator[GaugeMetricFamily]:
    yield _counted("turns_5m", "Turns in the last five minutes.", traces, "planner")
    yield _counted("fallbacks_5m", "Turns that the model did not answer.", traces.exclude(fallback=""), "fallback")
    yield _counted("overruns_5m", "Turns that overran.", traces.exclude(overrun=""), "overrun")
    sums = traces.aggregate(
        context=Sum("tokens"),
        prompt=Sum("prompt_tokens"),
        completion=Sum("completion_tokens"),
        cached=Sum("cached_tokens"),
        spent=Sum("cost"),
    )
    yield GaugeMetricFamily("regulars_cost_5m", "What the model's turns cost.", float(sums.pop("spent") or 0))
    yield _labelled("tokens_5m", "Tokens assembled, and reported by the provider.", "kind", sums)
    took = list(traces.values_list("milliseconds", flat=True))
    quantiles = {str(each): float(np.quantile(took, each)) / 1000 for each in QUANTILES if took}
    yield _labelled("turn_seconds_5m", "Time to read a message and work out its reply.", "quantile", quantiles)


def _counted(name: str, description: str, rows: QuerySet, field: str) -> GaugeMetricFamily:
    return _labelled(name, description, field, dict(rows.order_by().values_list(field).annotate(Count("pk"))))


def _labelled(name: str, description: str, label: str, values: dict[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"regulars_{name}", description, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value or 0)
    return gauge
