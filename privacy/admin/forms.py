from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from customers.shown_once import OnceForm
from privacy import linked_guests
from privacy.models import DataRequest

STYLE = {"class": "rg-input", "autocomplete": "off"}


class IdentityForm(OnceForm):
    identity_check = forms.ChoiceField(
        label=_("How did you check that the request comes from this person?"),
        choices=[("", "—"), *DataRequest.IdentityCheck.choices],
        widget=forms.Select(STYLE | {"style": "width: 100%"}),
    )
    guests = forms.TypedMultipleChoiceField(
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": _("The linked guests have changed. Check them again.")},
    )

    def __init__(self, *args: Any, customer: Customer, **options: Any) -> None:
        super().__init__(*args, **options)
        self.customer, self.links = customer, linked_guests.of(customer)
        self.fields["guests"].choices = [(link.guest.pk, "") for link in self.links]  # type: ignore[attr-defined]

    @property
    def ticked(self) -> list[int]:
        if self.is_bound:
            return [link.guest.pk for link in self.links if str(link.guest.pk) in self["guests"].data]
        return [link.guest.pk for link in self.links if link.proven]

    def chosen_guests(self) -> list[Customer]:
        return [link.guest for link in self.links if link.guest.pk in self.ticked]


class EraseForm(IdentityForm):
    confirmation = forms.CharField(label=_("To confirm, type the customer id"), widget=forms.TextInput(STYLE))

    def clean_guests(self) -> list[int]:
        if any(link.held and link.guest.pk in self.ticked for link in self.links):
            raise forms.ValidationError(_("A guest is under a legal hold. Untick them, or lift the hold first."))
        return self.cleaned_data["guests"]

    def clean_confirmation(self) -> str:
        if self.cleaned_data["confirmation"] != self.customer.external_id.strip():
            raise forms.ValidationError(_("That is not this customer's id. Nothing was erased."))
        return self.cleaned_data["confirmation"]


class HoldForm(forms.Form):
    reason = forms.CharField(label=_("Why must the data be kept?"), max_length=300, widget=forms.TextInput(STYLE))
