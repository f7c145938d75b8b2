from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from chat.portal import signing_in
from chat.portal.models import Account
from customers.models import Customer


class InvitationForm(forms.Form):
    customer = forms.ModelChoiceField(
        Customer.objects.filter(erasing_since=None),
        to_field_name="external_id",
        label=_("The shop's id for the customer"),
        widget=forms.TextInput({"class": "rg-input"}),
        error_messages={"invalid_choice": _("No customer has this id.")},
    )


@admin.register(Account)
class AccountAdmin(ModelAdmin):
    """Staff never see or set a password: adding an account makes a link for the customer to set their own."""

    list_display = ["customer_id_at_the_shop", "name", "created_at"]
    list_display_links = None
    list_select_related = ["customer"]
    search_fields = ["=customer__external_id"]

    @admin.display(description=_("customer id"))
    def customer_id_at_the_shop(self, account: Account) -> str:
        return account.customer.external_id

    @admin.display(description=_("name"))
    def name(self, account: Account) -> str:
        return account.customer.name

    def has_change_permission(self, request: HttpRequest, obj: Account | None = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = InvitationForm(request.POST or None)
        path = signing_in.invite(form.cleaned_data["customer"], request.user) if form.is_valid() else None
        context = {"title": _("Invite a customer"), "form": form, "link": path and request.build_absolute_uri(path)}
        return TemplateResponse(request, "portal/invite.html", self.admin_site.each_context(request) | context)
