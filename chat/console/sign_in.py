"""Staff sign-in. The authenticator's code is part of the one form, so no session is ever half signed in."""

from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_login_failed
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from chat.console import authenticator
from customers import audit


class SignInForm(AdminAuthenticationForm):
    code = authenticator.CodeField(
        required=False, help_text=_("Only if you have set up an authenticator app. A recovery code works too.")
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.widget.attrs["class"] = "rg-input"

    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        if not authenticator.enrolled(user):
            return
        if not (code := self.cleaned_data.get("code")):
            raise forms.ValidationError(_("Enter your password again, with the code from your authenticator app."))
        user.otp_device = authenticator.verify(user, code)  # django-otp keeps it in the session
        if user.otp_device is None:
            user_login_failed.send(__name__, credentials={"username": user.get_username()}, request=self.request)
            raise forms.ValidationError(authenticator.WRONG_CODE)


def paused(request: HttpRequest, *attempt: Any) -> HttpResponse:
    """What django-axes answers after too many failures."""
    minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
    context = admin.site.each_context(request) | {"title": _("Too many attempts"), "minutes": minutes}
    return render(request, "console/paused.html", context, status=429)


def audited_password_change(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Django's page for one's own password redirects only once it has changed."""
    if request.method == "POST" and response.status_code == 302:
        audit.record("staff.password_changed", actor=request.user, target=cast(User, request.user))
    return response
