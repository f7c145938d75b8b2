from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from privacy.models import DataRequest

STYLE = {"class": "rg-input", "autocomplete": "off"}


class IdentityForm(forms.Form):
    identity_check = forms.ChoiceField(
        label=_("How did you check that the request comes from this person?"),
        choices=[("", "—"), *DataRequest.IdentityCheck.choices],
        widget=forms.Select(STYLE),
    )


class EraseForm(IdentityForm):
    confirmation = forms.CharField(label=_("To confirm, type the customer id"), widget=forms.TextInput(STYLE))

    def __init__(self, *args: Any, customer: Customer, **options: Any) -> None:
        super().__init__(*args, **options)
        self.expected = customer.external_id.strip()

    def clean_confirmation(self) -> str:
        if self.cleaned_data["confirmation"] != self.expected:
            raise forms.ValidationError(_("That is not this customer's id. Nothing was erased."))
        return self.expected


class HoldForm(forms.Form):
    reason = forms.CharField(label=_("Why must the data be kept?"), max_length=300, widget=forms.TextInput(STYLE))
