"""Showing one masked value to a supervisor, who says why."""

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from chat.console import pages
from customers import audit
from customers.models import Customer
from customers.vault import references

# A list, not free text: the audit log outlives an erasure, so it must not be able to hold personal data.
REASONS = {
    "contact": _("To contact the customer"),
    "delivery": _("To arrange or correct a delivery"),
    "payment": _("To make or trace a repayment"),
    "identity": _("To check the customer's identity"),
    "legal": _("For a legal or fraud enquiry"),
}


class RevealForm(forms.Form):
    reference = forms.CharField(max_length=40)
    reason = forms.ChoiceField(choices=REASONS, error_messages={"required": _("Choose a reason.")})


@require_POST
def reveal(request: HttpRequest, customer_id: int) -> HttpResponse:
    pages.require(request, "console.reveal_value")
    customer = get_object_or_404(Customer, pk=customer_id, erasing_since=None)
    form = RevealForm(request.POST)
    if not form.is_valid():
        return pages.refusal(form)
    found = references.find(form.cleaned_data["reference"])
    if not found or (value := references.restore(customer, found[0].text)) == found[0].text:
        return pages.refusal(str(_("This customer has no such value.")), status=404)
    audit.record(
        "vault.revealed", actor=request.user, customer=customer, kind=found[0].kind, reason=form.cleaned_data["reason"]
    )
    return JsonResponse({"value": value})
