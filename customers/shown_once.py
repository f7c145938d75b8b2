"""Admin pages that make a secret and show it once. A reload or a double click makes no second one."""

import secrets
from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from customers import limits
from customers.vault import crypto

DAY = 24 * 3600


class OnceForm(forms.Form):
    """Each time that it is shown it has a new mark, by which a second sending is recognised."""

    mark = forms.CharField(required=False, widget=forms.HiddenInput, initial=secrets.token_urlsafe)


def make(request: HttpRequest, secret: Callable[[], str]) -> HttpResponse:
    """Calls `secret` unless this very form was sent before, then leads to the page that shows the result."""
    mark = request.POST.get("mark")
    if not mark or limits.allow(f"form:{mark}", 1, DAY):
        request.session[_key(request)] = crypto.encrypt(secret())
    return redirect(f"{request.path}?made")


def context(request: HttpRequest) -> dict[str, Any]:
    """`made` on the page after the form, with `secret` the first time only."""
    if request.method != "GET" or "made" not in request.GET:
        return {}
    sealed = request.session.pop(_key(request), None)
    return {"made": True, "secret": sealed and crypto.decrypt(sealed)}


def _key(request: HttpRequest) -> str:
    return f"shown once:{request.path}"
