"""Erasure receipts, retention periods and the audit log."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from customers import audit
from customers.admin_bases import FixedRows, ReadOnly
from customers.models import AuditEvent
from jobs.models import Job
from privacy import erasure, inventory, retention, sweeping
from privacy.models import Erasure, RetentionPeriod


@admin.register(Erasure)
class ErasureAdmin(ReadOnly):
    list_display = ["id", "customer_number", "requested_at", "ordered_by", "progress"]
    search_fields = ["id"]

    @display(description=_("status"), label={"done": "success", "running": "warning"})
    def progress(self, receipt: Erasure) -> tuple[str, Any]:
        return receipt.status, _("Verified") if receipt.finished_at else _("Under way")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (receipt := self.get_object(request, object_id)) is None:
            raise Http404
        work = Job.objects.filter(kind=erasure.erase.name, ref=str(receipt.pk)).first()
        context = {
            "title": _("Erasure receipt"),
            "opts": self.opts,
            "receipt": receipt,
            "lines": list(inventory.describe(receipt.counts)),
            "checks": [sweeping.CHECKS[name] for name in receipt.verified],
            "work": work,
        }
        response = TemplateResponse(request, "privacy/receipt.html", self.admin_site.each_context(request) | context)
        if work and not work.parked:
            response["Refresh"] = "2"
        return response


@admin.register(RetentionPeriod)
class RetentionPeriodAdmin(FixedRows):
    list_display = ["kind", "days", "enforced_at"]
    fields = ["kind", "days"]
    readonly_fields = ["kind"]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        retention.periods()
        return super().changelist_view(request, extra_context)

    def save_model(self, request: HttpRequest, obj: RetentionPeriod, form: Any, change: bool) -> None:
        obj.save()
        audit.record("retention.changed", actor=request.user, kind=obj.kind, was=form.initial["days"], days=obj.days)


@admin.register(AuditEvent)
class AuditEventAdmin(ReadOnly):
    list_display = ["at", "action", "actor", "customer_number", "target", "summary"]
    list_filter = ["action", "at"]
    search_fields = ["actor", "action", "target"]
    ordering = ["-pk"]
    show_full_result_count = False

    @display(description=_("details"))
    def summary(self, event: AuditEvent) -> str:
        return ", ".join(f"{name}: {value}" for name, value in event.details.items())
