from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display

from jobs import queue
from jobs.models import Job


@admin.register(Job)
class JobAdmin(ModelAdmin):
    """Jobs can be retried but not deleted: one of them may be an erasure."""

    list_display = ["kind", "ref", "queue", "standing", "attempts", "error", "due_at"]
    list_display_links = None
    list_filter = ["parked", "queue", "kind"]
    fields = ["kind", "ref", "attempts", "error", "due_at", "created_at"]
    ordering = ["-parked", "due_at"]
    actions = ["retry"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def waiting_count(self, request: HttpRequest) -> int:
        return Job.objects.filter(parked=True).count()

    @display(
        description=_("status"),
        ordering="parked",
        label={"parked": "danger", "running": "success", "due": "info", "scheduled": ""},
    )
    def standing(self, job: Job) -> tuple[str, Any]:
        now = timezone.now()
        if job.parked:
            return "parked", _("parked")
        if job.leased_until and job.leased_until > now:
            return "running", _("running")
        return ("due", _("due")) if job.due_at <= now else ("scheduled", _("scheduled"))

    @admin.action(description=_("Retry the parked jobs"), permissions=["change"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        count = queue.retry(list(jobs.values_list("pk", flat=True)))
        self.message_user(request, _("Parked jobs queued again: %(count)d.") % {"count": count})
