from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from chat.understanding import phrases
from chat.understanding.models import TaughtPhrase
from customers import audit, identity
from language import pii
from sessions_app.models import Message

LONGEST_PHRASE = 500
MEANINGS = {
    "track_order": _("Track an order"),
    "cancel_order": _("Cancel an order"),
    "refund": _("Refund or return"),
    "exchange": _("Exchange an item"),
    "refund.fault": _("Report a fault, without saying what should be done"),
    "change_address": _("Change the delivery address"),
    "track_refund": _("Track a refund or request"),
    "invoice": _("Get an invoice"),
    "complaint": _("Complain"),
    "human": _("Reach a person"),
    "policy": _("Ask about the shop, its products or coupons"),
    "memory.tell": _("Say something about themselves"),
    "memory.ask": _("Ask what we remember"),
    "memory.forget": _("Ask us to forget something"),
    "answer": _("Answer our question"),
    "answer.drop": _("Give up the request"),
    "smalltalk.greeting": _("Say hello"),
    "smalltalk.thanks": _("Say thanks"),
    "smalltalk.goodbye": _("Say goodbye"),
    "smalltalk": _("Make small talk"),
    "other": _("Nothing to do with the shop"),
}


def meanings() -> list[tuple[str, Any]]:
    """The labels that staff can give, with the intents of any tasks that the shop has added."""
    known = {phrases.intent_of(label) for label in MEANINGS}
    added = sorted({phrase.label for phrase in phrases.shipped() if phrases.intent_of(phrase.label) not in known})
    return [("", "—"), *MEANINGS.items(), *((label, label.replace("_", " ").capitalize()) for label in added)]


class PhraseForm(forms.ModelForm):
    text = forms.CharField(
        label=_("Phrase"),
        max_length=LONGEST_PHRASE,
        widget=UnfoldAdminTextareaWidget(attrs={"rows": 3}),
        help_text=_("Keep the part that shows what the customer wants."),
    )
    label = forms.ChoiceField(
        label=_("The customer wants to"),
        choices=meanings,
        widget=UnfoldAdminSelectWidget,
        help_text=_("From the next message on, this phrase and close rewordings are read this way."),
    )
    message = forms.ModelChoiceField(
        Message.objects.filter(role=Message.Role.CUSTOMER, customer__erasing_since=None),
        required=False,
        widget=forms.HiddenInput,
    )

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        if pii.find(text):
            raise forms.ValidationError(_("Take out the phone number, address or other personal detail."))
        return text

    def clean_message(self) -> Message | None:
        """A phrase keeps its message, or it would outlive its customer's erasure."""
        return self.instance.message if self.instance.pk else self.cleaned_data["message"]


@admin.register(TaughtPhrase)
class TaughtPhraseAdmin(ModelAdmin):
    """The add page is prefilled from a customer's message by `?message=<id>`."""

    form = PhraseForm
    fields = ["text", "label", "message"]
    list_display = ["phrase", "meaning", "taught_by", "updated_at"]
    list_select_related = ["taught_by"]
    search_fields = ["text"]
    ordering = ["-updated_at"]

    @admin.display(description=_("phrase"))
    def phrase(self, taught: TaughtPhrase) -> str:
        return Truncator(taught.text).chars(80)

    @admin.display(description=_("meaning"), ordering="label")
    def meaning(self, taught: TaughtPhrase) -> str:
        return str(MEANINGS.get(taught.label, taught.label))

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        message = _message_in(request) if self.has_add_permission(request) else None
        if message and (earlier := TaughtPhrase.objects.filter(message=message).first()):
            return redirect("admin:understanding_taughtphrase_change", earlier.pk)
        return super().add_view(request, form_url, extra_context)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        message = _message_in(request)
        return {"message": message.pk, "text": message.text[:LONGEST_PHRASE]} if message else {}

    @transaction.atomic
    def save_model(self, request: HttpRequest, obj: TaughtPhrase, form: Any, change: bool) -> None:
        customer = identity.lock(obj.message.customer_id) if obj.message else None
        obj.taught_by_id = request.user.pk
        obj.save()
        audit.record("phrase.taught", actor=request.user, customer=customer, target=obj, label=obj.label)


def _message_in(request: HttpRequest) -> Message | None:
    if "message" not in request.GET:
        return None
    try:
        return PhraseForm.base_fields["message"].clean(request.GET["message"])
    except forms.ValidationError:
        raise Http404(_("No customer sent such a message.")) from None
