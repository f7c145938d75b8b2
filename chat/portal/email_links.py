"""The pages that links in an e-mail open. Mail scanners follow links, so only a POST changes anything."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from chat.portal.pages import use_asked_language
from sessions_app import email_addresses


@csrf_exempt  # the signed code is the proof, and no cookie counts
@never_cache
def confirm(request: HttpRequest, code: str) -> HttpResponse:
    use_asked_language(request)
    if request.method != "POST":
        return _page(request, _("Tell you by e-mail when our team replies?"), button=_("Confirm my address"))
    if not email_addresses.confirm(code):
        return _no_longer_works(request)
    return _page(request, _("Your address is confirmed"), _("We will write when a reply is waiting for you."))


@csrf_exempt  # mail programs post here for their own "unsubscribe" button
@never_cache
def turn_off(request: HttpRequest, code: str) -> HttpResponse:
    use_asked_language(request)
    if request.method != "POST":
        return _page(request, _("Stop e-mails about unread replies?"), button=_("Stop these e-mails"))
    if not email_addresses.turn_off(code):
        return _no_longer_works(request)
    return _page(request, _("These e-mails are turned off"), _("Replies still wait for you in the chat."))


def _no_longer_works(request: HttpRequest) -> HttpResponse:
    advice = _("You can change your e-mail settings in the chat, under Memory.")
    return _page(request, _("This link no longer works"), advice, status=410)


def _page(request: HttpRequest, title: str, text: str = "", *, button: str = "", status: int = 200) -> HttpResponse:
    return render(request, "portal/email_link.html", {"title": title, "text": text, "button": button}, status=status)
