"""The register of privacy requests."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display
from unfold.widgets import UnfoldAdminTextInputWidget

from chat.console import people
from customers.models import Customer
from privacy import register
from privacy.models import DataRequest
from shop import identities

Outcome = DataRequest.Outcome


class RequestForm(forms.ModelForm):
    who = forms.CharField(
        label=_("Who asks"),
        help_text=_("Customer id, name, order number, e-mail or phone. Leave it empty if nothing is held about them."),
        required=False,
        widget=UnfoldAdminTextInputWidget,
    )

    def clean_who(self) -> str:
        if who := self.cleaned_data["who"]:
            found = list(people.identified_by(who).filter(erasing_since=None)[:2])
            if not found and (near := people.find(who).filter(erasing_since=None)[:5]):
                names = ", ".join(f"{each.external_id} {each.name}".strip() for each in near)
                raise forms.ValidationError(
                    _("Type the whole customer id. These are close: %(names)s") % {"names": names}
                )
            if not found:
                raise forms.ValidationError(_("Nobody matches that."))
            exact = Customer.objects.filter(external_id=who, erasing_since=None).first()
            if len(found) > 1 and not exact:
                raise forms.ValidationError(_("Several people match that. Use the customer id."))
            self.instance.customer = exact or found[0]
        return who

    def clean(self) -> None:
        data, customer = self.cleaned_data, self.instance.customer
        if customer and customer.erasing_since:
            raise forms.ValidationError(_("This person is being erased. Try again when that has finished."))
        if data.get("due_on") and data.get("received_on") and data["due_on"] < data["received_on"]:
            self.add_error("due_on", _("This is before the request was received."))
        if data.get("outcome") == Outcome.ERASED:
            self.add_error("outcome", _("Erase the person from their page. That closes this request."))
        if data.get("outcome") == Outcome.REFUSED and not data.get("refusal_reason"):
            self.add_error("refusal_reason", _("A refusal needs a reason."))
        if data.get("outcome") == Outcome.FULFILLED and customer:
            if not data.get("identity_check"):
                self.add_error("identity_check", _("Check who is asking before you fulfil a request."))
            if data.get("kind") == DataRequest.Kind.ERASURE:
                self.add_error("outcome", _("Erase the person from their page. That closes this request."))

    def save(self, commit: bool = True) -> DataRequest:
        if not self.instance.pk and "due_on" not in self.fields:
            self.instance.due_on -= timezone.localdate() - self.instance.received_on
        return super().save(commit)


class OverdueFilter(admin.SimpleListFilter):
    title = _("due")
    parameter_name = "overdue"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("Overdue"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[DataRequest]) -> QuerySet[DataRequest]:
        return queryset.filter(outcome=Outcome.OPEN, due_on__lt=timezone.localdate()) if self.value() else queryset


@admin.register(DataRequest)
class DataRequestAdmin(ModelAdmin):
    form = RequestForm
    list_display = ["__str__", "person", "received_on", "due_on", "identity_checked", "standing"]
    list_filter = ["outcome", "kind", OverdueFilter]
    list_select_related = ["customer"]
    ordering = [F("closed_at").desc(nulls_first=True), "due_on"]
    readonly_fields = ["person", "closed_at", "erasure"]

    def waiting_count(self, request: HttpRequest) -> int:
        return DataRequest.objects.filter(outcome=Outcome.OPEN).count()

    def get_fields(self, request: HttpRequest, obj: DataRequest | None = None) -> list[str]:
        if obj is None:
            return ["who", "kind", "received_on", "identity_check", "note"]
        fields = ["person", "kind", "received_on", "due_on", "identity_check", "note", "outcome", "refusal_reason"]
        return [*fields, "closed_at", "erasure"] if obj.closed_at else fields

    def has_change_permission(self, request: HttpRequest, obj: DataRequest | None = None) -> bool:
        """A closed request is a record."""
        return not (obj and obj.closed_at) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: DataRequest | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: DataRequest, form: Any, change: bool) -> None:
        register.save(obj, actor=request.user)
        objected = obj.kind == DataRequest.Kind.OBJECTION and obj.outcome == Outcome.FULFILLED
        if objected and obj.customer_id and identities.is_held(obj.customer_id):
            said = _("Memory is off, and what was learnt is hidden. Because of the legal hold, a copy is kept.")
            self.message_user(request, said, messages.WARNING)

    @display(description=_("person"))
    def person(self, entry: DataRequest) -> str:
        if entry.customer is None:
            return str(_("erased") if entry.customer_erased else _("nobody on file"))
        address = reverse("admin:privacy_person_change", args=[entry.customer_id])
        return format_html('<a class="rg-link" href="{}">{}</a>', address, entry.customer.external_id)

    @display(description=_("identity checked"), boolean=True)
    def identity_checked(self, entry: DataRequest) -> bool:
        return bool(entry.identity_check)

    @display(
        description=_("outcome"),
        label={
            "overdue": "danger",
            "open": "warning",
            "fulfilled": "success",
            "refused": "",
            "withdrawn": "",
            "erased": "",
        },
    )
    def standing(self, entry: DataRequest) -> tuple[str, Any]:
        return ("overdue", _("Overdue")) if entry.overdue else (entry.outcome, entry.get_outcome_display())
