"""Two-step sign-in with an authenticator app (TOTP): setting it up, checking a code, moving it, and turning it off."""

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
from customers import audit, limits, shown_once, staff_access

WRONG_CODE = _("That code is wrong or already used. Wait for the next one and try again.")
RECOVERY_ATTEMPTS_AN_HOUR = 20
_MOVING = "moving authenticator"


class CodeField(forms.CharField):
    widget = forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none", "class": "rg-input"})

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
    """The device refuses a code that was used before, and slows down after each wrong one. A recovery code does too."""
    device = TOTPDevice.objects.select_for_update().filter(user=user, confirmed=confirmed).first()
    if device and confirmed and len(code) > device.digits and _recovered(user, code):
        device.throttle_reset()
        return device
    return device if device and device.verify_token(code) else None


def _recovered(user: Any, code: str) -> bool:
    allowed = limits.allow(f"recovery:{user.pk}", RECOVERY_ATTEMPTS_AN_HOUR, 3600)
    if not (allowed and staff_access.use_recovery_code(user, code)):
        return False
    audit.record("staff.recovery_code_used", actor=user, left=user.recovery_codes.count())
    return True


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    """Open to staff who must still enrol, so it stands outside the site's own check."""
    user: Any = request.user
    if not (user.is_active and user.is_staff):
        return redirect("admin:login")
    if "stay" in request.POST:
        request.session.pop(_MOVING, None)
        return redirect(request.path)
    on = enrolled(user) and not request.session.get(_MOVING)
    form = CodeForm(request.POST if request.method == "POST" else None)
    change = _CHANGES.get(request.POST.get("change", ""), _turn_off) if on else _turn_on
    if form.is_valid() and not (change is _turn_off and settings.STAFF_TOTP_REQUIRED):
        if device := verify(user, form.cleaned_data["code"], confirmed=on):
            return change(request, device)
        form.add_error("code", WRONG_CODE)
    context = {
        "title": _("Two-step sign-in"),
        "form": form,
        "on": on,
        "moving": request.session.get(_MOVING),
        "required": settings.STAFF_TOTP_REQUIRED,
        "codes_left": user.recovery_codes.count(),
        "recovery_codes": shown_once.context(request).get("secret"),
    }
    return pages.render(request, "authenticator", context if on else context | _secret(user))


def _secret(user: Any) -> dict[str, str]:
    waiting = TOTPDevice.objects.filter(user=user, confirmed=False)
    device = waiting.first() or TOTPDevice.objects.create(user=user, confirmed=False, name="authenticator")
    picture = segno.make(device.config_url).svg_data_uri(scale=4, light="#fff")
    return {"qr_code": picture, "secret": b32encode(device.bin_key).decode()}


@transaction.atomic
def _turn_on(request: Any, device: TOTPDevice) -> HttpResponse:
    """Sessions that were opened without this device end."""
    TOTPDevice.objects.filter(user=request.user).exclude(pk=device.pk).delete()
    device.confirmed = True
    device.save()
    django_otp.login(request, device)
    request.session.cycle_key()
    staff_access.end_sessions(request.user, but=request.session.session_key)
    audit.record("staff.totp_moved" if request.session.pop(_MOVING, None) else "staff.totp_on", actor=request.user)
    return _renew_codes(request, device)


def _renew_codes(request: Any, device: TOTPDevice) -> HttpResponse:
    audit.record("staff.recovery_codes_made", actor=request.user)
    return shown_once.make(request, lambda: "\n".join(staff_access.new_recovery_codes(request.user)))


def _move(request: Any, device: TOTPDevice) -> HttpResponse:
    """The old device stays until the new one has shown a code."""
    request.session[_MOVING] = True
    return redirect(request.path)


def _turn_off(request: Any, device: TOTPDevice) -> HttpResponse:
    staff_access.remove_authenticator(request.user)
    audit.record("staff.totp_off", actor=request.user)
    messages.success(request, _("Two-step sign-in is off."))
    return redirect("admin:index")


_CHANGES = {"codes": _renew_codes, "move": _move}
