"""What staff do to a chat. Each view is a POST from the chat's page."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from chat.console import canned, notes, pages, promising
from customers.identity import CustomerGone
from sessions_app import handoff, updates
from sessions_app.models import Session

Action = Callable[[Any, Session], HttpResponse | None]


class WritingForm(forms.Form):
    text = forms.CharField(error_messages={"required": gettext_lazy("Write something first.")})
    client_id = forms.CharField(max_length=100)

    def clean_text(self) -> str:
        text, limit = self.cleaned_data["text"].replace("\r\n", "\n"), settings.MESSAGE_CHARACTERS
        if len(text) > limit:
            raise forms.ValidationError(_("That is longer than %(limit)d characters.") % {"limit": limit})
        return text


def chat_action(permission: str, *, needs_open: bool = True) -> Callable[[Action], Callable[..., HttpResponse]]:
    """Runs the action under the chat's lock, so that what it checks still holds when it writes."""

    def decorate(action: Action) -> Callable[..., HttpResponse]:
        @require_POST
        @wraps(action)
        def view(request: HttpRequest, session_id: UUID) -> HttpResponse:
            pages.require(request, permission)
            session = get_object_or_404(Session.objects.select_related("customer"), pk=session_id)
            try:
                with transaction.atomic():
                    updates.lock(session)
                    if needs_open and session.status != Session.Status.OPEN:
                        return pages.refusal(_("This chat has ended."), status=409)
                    return action(request, session) or HttpResponse(status=204)
            except CustomerGone:
                return pages.refusal(_("This customer's data is being erased."), status=409)

        return view

    return decorate


@chat_action("sessions_app.change_session")
def reply(request: Any, session: Session) -> HttpResponse | None:
    if not (form := WritingForm(request.POST)).is_valid():
        return pages.refusal(form)
    if blank := canned.BLANK.search(form.cleaned_data["text"]):
        return pages.refusal(_("Fill in %(blank)s first.") % {"blank": blank[0]})
    client_id = f"staff:{form.cleaned_data['client_id']}"
    if not session.messages.filter(client_id=client_id).exists():
        handoff.reply_as_staff(session, request.user, form.cleaned_data["text"], client_id=client_id)
    return None


@chat_action("console.add_note", needs_open=False)
def note(request: Any, session: Session) -> HttpResponse | None:
    if not (form := WritingForm(request.POST)).is_valid():
        return pages.refusal(form)
    notes.add(session, request.user, form.cleaned_data["text"], client_id=form.cleaned_data["client_id"])
    return None


@chat_action("sessions_app.change_session")
def assign(request: Any, session: Session) -> HttpResponse | None:
    chosen = request.POST.get("assignee")
    user = next((user for user in answerers() if str(user.pk) == chosen), None)
    if user is None:
        return pages.refusal(_("Choose someone who may answer chats."))
    handoff.take_over(session, user)
    return None


@chat_action("sessions_app.change_session")
def hand_back(request: Any, session: Session) -> None:
    handoff.hand_back(session)


@chat_action("sessions_app.change_session")
def resolve(request: Any, session: Session) -> None:
    handoff.resolve(session)
    messages.success(request, _("The chat is resolved."))


@chat_action("shop.change_ticket", needs_open=False)
def promise(request: Any, session: Session) -> HttpResponse | None:
    if not (form := promising.PromiseForm(request.POST, session, answerers())).is_valid():
        return pages.refusal(form)
    form.save(request.user)
    return None


def answerers() -> QuerySet[User]:
    backend = "django.contrib.auth.backends.ModelBackend"
    allowed = User.objects.with_perm("sessions_app.change_session", backend=backend)
    return allowed.filter(is_staff=True).order_by("username")
