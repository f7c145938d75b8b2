"""Erasure receipts and retention periods."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from customers import audit
from customers.admin_bases import FixedRows, ReadOnly
from jobs.models import Job
from privacy import erasure, inventory, receipts, retention
from privacy.admin.audit_log import actor_in_words
from privacy.models import Erasure, RetentionPeriod


@admin.register(Erasure)
class ErasureAdmin(ReadOnly):
    list_display = ["id", "customer_number", "requested_at", "officer", "progress"]
    search_fields = ["id"]

    @display(description=_("status"), label={"done": "success", "running": "warning"})
    def progress(self, receipt: Erasure) -> tuple[str, Any]:
        return receipt.status, _("Erased") if receipt.finished_at else _("Under way")

    @display(description=_("ordered by"), ordering="ordered_by")
    def officer(self, receipt: Erasure) -> str:
        return actor_in_words(receipt.ordered_by)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (receipt := self.get_object(request, object_id)) is None:
            raise Http404
        job = Q(kind=erasure.WIPE) if receipt.verified else Q(kind=erasure.ERASE, ref=str(receipt.pk))
        work = None if receipt.finished_at else Job.objects.filter(job).first()
        context = {
            "title": _("Erasure receipt"),
            "opts": self.opts,
            "receipt": receipt,
            "ordered_by": actor_in_words(receipt.ordered_by),
            "lines": list(inventory.describe(receipt.counts)),
            "checks": [receipts.CHECKS[name] for name in receipt.verified],
            "not_checked": [receipts.NOT_CHECKED[name] for name in receipts.not_checked(receipt)],
            "left_out": [(receipts.LEFT_OUT[name], count) for name, count in receipt.left_out.items() if count],
            "work": work,
        }
        response = TemplateResponse(request, "privacy/receipt.html", self.admin_site.each_context(request) | context)
        if not receipt.finished_at and not (work and work.parked):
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
