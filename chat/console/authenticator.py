"""Two-step sign-in with an authenticator app (TOTP): setting it up, checking a code, and turning it off."""

import unicodedata
from base64 import b32encode
from typing import Any

import django_otp
import segno
from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django_otp.plugins.otp_totp.models import TOTPDevice

from chat.console import pages
from customers import audit

WRONG_CODE = _("That code is wrong or already used. Wait for the next one and try again.")


class CodeField(forms.CharField):
    widget = forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric", "class": "rg-input"})

    def __init__(self, **options: Any) -> None:
        super().__init__(label=_("Authenticator code"), max_length=12, **options)

    def to_python(self, value: Any) -> str:
        return "".join(unicodedata.normalize("NFKC", value or "").split())


class CodeForm(forms.Form):
    code = CodeField()


def enrolled(user: Any) -> bool:
    return TOTPDevice.objects.filter(user=user, confirmed=True).exists()


def used(request: HttpRequest) -> bool:
    """Whether this session was opened with a code."""
    return getattr(request.user, "otp_device", None) is not None


def must_enrol(request: HttpRequest) -> bool:
    return settings.STAFF_TOTP_REQUIRED and request.user.is_staff and not enrolled(request.user)


@transaction.atomic
def verify(user: Any, code: str, *, confirmed: bool = True) -> TOTPDevice | None:
    """The device refuses a code that was used before, and slows down after each wrong one."""
    device = TOTPDevice.objects.select_for_update().filter(user=user, confirmed=confirmed).first()
    return device if device and device.verify_token(code) else None


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    """Open to staff who must still enrol, so it stands outside the site's own check."""
    if not (request.user.is_active and request.user.is_staff):
        return redirect("admin:login")
    on = enrolled(request.user)
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid() and not (on and settings.STAFF_TOTP_REQUIRED):
        if device := verify(request.user, form.cleaned_data["code"], confirmed=on):
            (_turn_off if on else _turn_on)(request, device)
            return redirect("admin:index")
        form.add_error("code", WRONG_CODE)
    context = {"title": _("Two-step sign-in"), "form": form, "on": on, "required": settings.STAFF_TOTP_REQUIRED}
    return pages.render(request, "authenticator", context if on else context | _secret(request.user))


def _secret(user: Any) -> dict[str, str]:
    waiting = TOTPDevice.objects.filter(user=user, confirmed=False)
    device = waiting.first() or TOTPDevice.objects.create(user=user, confirmed=False, name="authenticator")
    picture = segno.make(device.config_url).svg_data_uri(scale=4, light="#fff")
    return {"qr_code": picture, "secret": b32encode(device.bin_key).decode()}


def _turn_on(request: HttpRequest, device: TOTPDevice) -> None:
    device.confirmed = True
    device.save()
    django_otp.login(request, device)
    request.session.cycle_key()
    audit.record("staff.totp_on", actor=request.user)
    messages.success(request, _("Two-step sign-in is on."))


def _turn_off(request: HttpRequest, device: TOTPDevice) -> None:
    device.delete()
    audit.record("staff.totp_off", actor=request.user)
    messages.success(request, _("Two-step sign-in is off."))
