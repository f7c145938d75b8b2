"""The page on which staff fix an answer."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from chat.console import pages, remembered, unanswered
from chat.console.fix_form import FixForm
from chat.console.previews import Previews
from customers import identity
from memory import display, editing
from memory.admin.base import say_if_held
from sessions_app.models import Message


def page(request: HttpRequest, message_id: int) -> HttpResponse:
    """For a customer's message, or for the reply to it."""
    for permission in ("sessions_app.view_session", "understanding.add_taughtphrase", "understanding.add_pin"):
        pages.require(request, permission)
    message = get_object_or_404(Message, pk=message_id, customer__erasing_since=None)
    asked = message.reply_to or message
    if asked.role != Message.Role.CUSTOMER:
        raise Http404
    reply = Message.objects.filter(reply_to=asked).first()
    chat = f"{reverse('admin:sessions_app_session_change', args=[asked.session_id])}?all=1#message-{asked.pk}"
    back = pages.way_back(request, chat)
    form = FixForm(asked, request.user, request.POST if request.method == "POST" else None)
    if "look" in request.POST:
        form.errors.clear()  # only the list of articles was asked for
    elif form.is_valid() and _saved(form):
        if reply:
            unanswered.put_away(reply.pk)
        messages.success(request, _("Saved. It applies from the next message on."))
        say_if_held(request, form.deleted)
        return redirect(back)
    learnt = [(pk, remembered.label(row.key), display.value(row)) for pk, row in form.memories.items()]
    texts = [asked.text, reply.text if reply else "", *(value for *_rest, value in learnt)]
    context = {"title": _("Fix an answer"), "form": form, "asked": asked, "reply": reply, "learnt": learnt}
    context |= {"chat_url": chat, "back": back, "customer": asked.customer}
    return pages.render(request, "fix", context | {"previews": Previews(asked.customer, texts, request.user)})


def _saved(form: FixForm) -> bool:
    try:
        form.save()
    except editing.Refused as refusal:
        form.add_error(None, str(refusal))
    except identity.CustomerGone:
        raise Http404 from None
    return not form.errors
