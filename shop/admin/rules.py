from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.admin import ModelAdmin

from customers import audit
from shop.models import ShopRules


@admin.register(ShopRules)
class ShopRulesAdmin(ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is one row, so its form stands in for the list."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        return redirect("admin:shop_shoprules_change", ShopRules.current().pk)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> ShopRules:
        return ShopRules.current()

    def save_model(self, request: HttpRequest, obj: ShopRules, form: Any, change: bool) -> None:
        obj.save()
        changed = {name: form.cleaned_data[name] for name in form.changed_data}
        audit.record("rules.changed", actor=request.user, target=obj, **changed)
