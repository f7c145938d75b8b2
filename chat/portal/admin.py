from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from chat.portal import password_links, signing_in
from chat.portal.models import Account
from customers import emails, shown_once
from customers.models import Customer
from sessions_app import mail


class InvitationForm(shown_once.OnceForm):
    customer = forms.ModelChoiceField(
        Customer.objects.filter(erasing_since=None),
        to_field_name="external_id",
        label=_("The shop's id for the customer"),
        widget=forms.TextInput({"class": "rg-input"}),
        error_messages={"invalid_choice": _("No customer has this id.")},
    )
    email = forms.EmailField(
        label=_("Their e-mail address"),
        required=False,
        help_text=_("The link is mailed there. Leave it empty to use the address that the shop has given."),
        widget=forms.EmailInput({"class": "rg-input"}),
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if not mail.configured():
            del self.fields["email"]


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
        if form.is_valid():
            return shown_once.make(request, lambda: self.invite(request, form.cleaned_data))
        context = {"title": _("Invite a customer"), "form": form, **shown_once.context(request)}
        return TemplateResponse(request, "portal/invite.html", self.admin_site.each_context(request) | context)

    def invite(self, request: HttpRequest, chosen: dict[str, Any]) -> str:
        emails.given_at_sign_in(chosen["customer"], chosen.get("email", ""))
        link, mailed = password_links.invite(request, chosen["customer"], request.user)
        if mailed:
            messages.success(request, _("The link is on its way by e-mail."))
        else:
            messages.warning(request, _("No e-mail was sent, so pass the link on yourself."))
        return link

    def delete_model(self, request: HttpRequest, obj: Account) -> None:
        signing_in.delete_account(obj, request.user)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Account]) -> None:
        for account in queryset:
            signing_in.delete_account(account, request.user)
