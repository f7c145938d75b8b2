"""History, summaries and the policy for each category."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from customers import audit
from memory import display, editing
from memory.admin.base import CustomersRowsAdmin, brief, do_each, say_if_held
from memory.models import CategoryPolicy, MemorySummary, PastValue


@admin.register(PastValue)
class HistoryAdmin(CustomersRowsAdmin):
    list_display = fields = readonly_fields = [
        "what",
        "shown_value",
        "whose",
        "source",
        "stated_at",
        "replaced_at",
        "reason",
    ]
    list_filter = ["reason"]
    search_fields = ["value", "=customer__external_id"]
    ordering = ["-pk"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[PastValue]:
        return display.with_quotes(display.unmasked(super().get_queryset(request)))

    @admin.display(description=_("value"))
    def shown_value(self, row: PastValue) -> str:
        return brief(row.value)


@admin.register(MemorySummary)
class SummaryAdmin(CustomersRowsAdmin):
    list_display = ["ended_at", "whose", "shown_text", "status"]
    fields = readonly_fields = [
        "whose",
        "shown_text",
        "status",
        "session",
        "started_at",
        "ended_at",
        "confidence",
        "use_count",
    ]
    list_filter = ["status"]
    search_fields = ["text", "=customer__external_id"]
    ordering = ["-pk"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[MemorySummary]:
        return super().get_queryset(request).defer("vector", "lines")

    @admin.display(description=_("summary"))
    def shown_text(self, summary: MemorySummary) -> str:
        return format_html('<div class="rg-text">{}</div>', brief(summary.text, 4000))

    def delete_model(self, request: HttpRequest, obj: MemorySummary) -> None:
        self.delete_queryset(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        do_each(request, queryset, lambda summary: editing.delete_summary(summary, request.user), report=False)
        say_if_held(request, queryset)


@admin.register(CategoryPolicy)
class PolicyAdmin(ModelAdmin):
    list_display = fields = ["category", "rule"]
    list_editable = ["rule"]
    readonly_fields = ["category"]
    ordering = ["pk"]
    list_before_template = "memory/policy_note.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: CategoryPolicy, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        audit.record("memory.policy_changed", actor=request.user, target=obj, category=obj.category, rule=obj.rule)
