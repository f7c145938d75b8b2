"""What keeps a member of staff in or out: sessions, the pause after failed sign-ins, and recovery codes."""

import secrets

from axes.models import AccessAttempt
from axes.utils import reset as forget_failed_sign_ins
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone
from django_otp.plugins.otp_totp.models import TOTPDevice

from customers.models import RecoveryCode
from customers.vault import crypto

RECOVERY_CODES = 8
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # without i, l, o, 0 and 1, which are misread on paper


def end_sessions(user: User, *, but: str | None = None) -> None:
    """Only staff have Django sessions, so there are few to read."""
    live = Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=but)
    theirs = [session.pk for session in live if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()


def locked_names() -> QuerySet:
    """The user names that are paused, at one address or more."""
    recent = AccessAttempt.objects.filter(attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME)
    failures = recent.values("username", "ip_address").annotate(failures=Sum("failures_since_start"))
    return failures.filter(failures__gte=settings.AXES_FAILURE_LIMIT).values("username")


def unlock(user: User) -> None:
    """The authenticator has a pause of its own, which doubles with each wrong code."""
    forget_failed_sign_ins(username=user.username)
    for device in TOTPDevice.objects.filter(user=user):
        device.throttle_reset()


@transaction.atomic
def remove_authenticator(user: User) -> None:
    TOTPDevice.objects.filter(user=user).delete()
    user.recovery_codes.all().delete()


@transaction.atomic
def new_recovery_codes(user: User) -> list[str]:
    """They replace any earlier ones. Only hashes are stored."""
    letters = ("".join(secrets.choice(_ALPHABET) for _ in range(10)) for _ in range(RECOVERY_CODES))
    codes = [f"{each[:5]}-{each[5:]}" for each in letters]
    user.recovery_codes.all().delete()
    RecoveryCode.objects.bulk_create(RecoveryCode(user=user, digest=_digest(code)) for code in codes)
    return codes


def use_recovery_code(user: User, code: str) -> bool:
    return bool(user.recovery_codes.filter(digest=_digest(code)).delete()[0])


def _digest(code: str) -> str:
    return crypto.keyed_hash("recovery code", code.replace("-", "").lower())
