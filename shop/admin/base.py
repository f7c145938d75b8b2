"""A list with a hand-made page for each row, in place of the admin's form."""

from typing import Any

from django.contrib.admin import ModelAdmin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from customers.admin_bases import ReadOnly

# The colour of each status of an order or a ticket.
TONES = {
    "pending": "warning",
    "shipped": "info",
    "delivered": "success",
    "cancelled": "",
    "refunded": "",
    "open": "warning",
    "approved": "success",
    "resolved": "success",
    "rejected": "danger",
    "withdrawn": "",
    "by_hand": "danger",
    "erased": "",
    "overdue": "danger",
    "kept": "success",
}


class RecordAdmin(ReadOnly):
    """Rows come from the shop or from a chat, so staff never add, edit or delete them here."""

    actions = None
    show_full_result_count = False

    def find(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (found := self.get_object(request, object_id)) is None:
            raise Http404
        return found

    def page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        return render(self, request, template, **context)


def render(model_admin: ModelAdmin, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    frame = model_admin.admin_site.each_context(request) | {"opts": model_admin.opts}
    return TemplateResponse(request, f"shop/{template}.html", frame | context)
