from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from chat.traces import page
from chat.traces.models import Trace
from shop.admin.base import RecordAdmin


@admin.register(Trace)
class TraceAdmin(RecordAdmin):
    list_display = ("created_at", "session", "planner", "tokens", "milliseconds", "cost", "overrun", "fallback")
    list_filter = ("planner", "overrun", ("fallback", admin.EmptyFieldListFilter))
    list_select_related = ("session",)
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Trace]:
        return super().get_queryset(request).defer("requests", "account", "used", "tool_calls", "state_change")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        trace = self.find(request, object_id)
        frame = self.admin_site.each_context(request) | {"opts": self.opts, "title": _("Why this reply")}
        return TemplateResponse(request, "traces/trace.html", frame | page.context(trace))
