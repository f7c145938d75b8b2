"""Staff sign-ins, as Django and django-axes announce them, go into the audit log."""

from typing import Any

from axes.signals import user_locked_out
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest

from customers import audit, limits

# A stranger can fail to sign in as often as they like, and must not be able to fill the log.
FAILURES_LOGGED_AN_HOUR = 20


@receiver(user_logged_in)
def signed_in(user: User, **signal: Any) -> None:
    audit.record("staff.signed_in", actor=user, two_step=getattr(user, "otp_device", None) is not None)


@receiver(user_logged_out)
def signed_out(user: User | None, **signal: Any) -> None:
    if user:
        audit.record("staff.signed_out", actor=user)


@receiver(user_login_failed)
def failed(credentials: dict[str, str], **signal: Any) -> None:
    """A name that is nobody's is not recorded: it is often a password, typed in the wrong box."""
    user = User.objects.filter(username=credentials.get("username")).first()
    if limits.allow(f"audit:failed:{user and user.pk}", FAILURES_LOGGED_AN_HOUR, 3600):
        audit.record("staff.sign_in_failed", actor=AnonymousUser(), target=user)


@receiver(user_locked_out)
def locked_out(request: HttpRequest, username: str, **signal: Any) -> None:
    """It is sent again for every attempt during the pause."""
    pause = int(settings.AXES_COOLOFF_TIME.total_seconds())
    if (user := User.objects.filter(username=username).first()) and limits.allow(f"audit:locked:{user.pk}", 1, pause):
        audit.record("staff.locked_out", target=user)
