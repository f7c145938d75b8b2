from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from chat.understanding import phrases
from chat.understanding.models import Pin, TaughtPhrase
from customers import audit, identity
from language import pii
from sessions_app.models import Message

LONGEST_PHRASE = 500
MEANINGS = {
    "track_order": _("Track an order"),
    "cancel_order": _("Cancel an order"),
    "refund": _("Refund or return"),
    "exchange": _("Exchange an item"),
    "missing_item": _("Report a missing or wrong item"),
    "repair": _("Have something repaired"),
    "price_protection": _("Claim a drop in price"),
    "change_address": _("Change the delivery address"),
    "delivery": _("Hurry or arrange a delivery"),
    "return_parcel": _("Say that they have sent it back"),
    "track_refund": _("Track a refund or request"),
    "withdraw": _("Withdraw a request"),
    "invoice": _("Get an invoice"),
    "complaint": _("Complain"),
    "request": _("Ask for something else that needs staff"),
    "human": _("Reach a person"),
    "product": _("Ask about a product"),
    "policy": _("Ask about the shop, its rules or coupons"),
    "memory": _("Tell, ask or withdraw something about themselves"),
    "answer": _("Answer our question"),
    "smalltalk": _("Make small talk"),
    "other": _("Nothing to do with the shop"),
}


def meanings(chosen: str = "") -> list[tuple[str, Any]]:
    """The classifier's intents, without their details. One that was chosen earlier stays, even if it has a detail."""
    intents = {phrases.intent_of(phrase.label) for phrase in phrases.shipped()} | ({chosen} - {""})
    in_order = [*(label for label in MEANINGS if label in intents), *sorted(intents - set(MEANINGS))]
    return [(label, meaning_of(label)) for label in in_order]


def meaning_of(label: str) -> str:
    intent, _dot, detail = label.partition(".")
    words = str(MEANINGS.get(intent) or intent.replace("_", " ").capitalize())
    return f"{words} ({detail})" if detail else words


def refuse_personal_details(text: str) -> None:
    if pii.find(text):
        raise forms.ValidationError(_("Take out the phone number, address or other personal detail."))


class PhraseForm(forms.ModelForm):
    text = forms.CharField(
        label=_("Phrase"),
        max_length=LONGEST_PHRASE,
        validators=[refuse_personal_details],
        widget=UnfoldAdminTextareaWidget(attrs={"rows": 3}),
        help_text=_("Keep the part that shows what the customer wants."),
    )
    label = forms.ChoiceField(
        label=_("The customer wants to"),
        widget=UnfoldAdminSelectWidget,
        help_text=_("From the next message on, this phrase and close rewordings are read this way."),
    )
    message = forms.ModelChoiceField(
        Message.objects.filter(role=Message.Role.CUSTOMER, customer__erasing_since=None),
        required=False,
        widget=forms.HiddenInput,
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["label"].choices = [("", "—"), *meanings(self.instance.label)]  # type: ignore[attr-defined]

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
        return meaning_of(taught.label)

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


@admin.register(Pin)
class PinAdmin(ModelAdmin):
    """A pin is made and changed on the console's page for fixing an answer."""

    list_display = ["question", "answer", "taught_by", "updated_at"]
    list_select_related = ["article", "taught_by"]
    search_fields = ["text", "article__title"]
    ordering = ["-updated_at"]

    @admin.display(description=_("phrase"))
    def question(self, pin: Pin) -> str:
        return Truncator(pin.text).chars(80)

    @admin.display(description=_("help article"))
    def answer(self, pin: Pin) -> str:
        return pin.article.title if pin.article else str(_("No article fits"))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (pin := self.get_object(request, object_id)) is None or pin.message_id is None:
            raise Http404
        return redirect("admin:fix", pin.message_id)


def _message_in(request: HttpRequest) -> Message | None:
    if "message" not in request.GET:
        return None
    try:
        return PhraseForm.base_fields["message"].clean(request.GET["message"])
    except forms.ValidationError:
        raise Http404(_("No customer sent such a message.")) from None
