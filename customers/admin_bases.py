"""Admin pages for rows that the product makes, not staff."""

from django.db.models import Model
from django.http import HttpRequest
from unfold.admin import ModelAdmin


class FixedRows(ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class ReadOnly(FixedRows):
    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False
