"""A member of staff opens the console, leaves it, or says that they are away."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from chat.console.models import Presence
from chat.staff_on_duty import GONE_AFTER

WRITE_EVERY = timedelta(seconds=30)


def check_in(user: Any) -> Presence | None:
    """None for someone who does not answer chats."""
    if not user.has_perm("sessions_app.change_session"):
        return None
    presence, _ = Presence.objects.get_or_create(user=user)
    if timezone.now() - presence.seen_at > WRITE_EVERY:
        presence.seen_at = timezone.now()
        presence.save(update_fields=["seen_at"])
    return presence


def check_out(user: User) -> None:
    Presence.objects.filter(user=user).update(seen_at=timezone.now() - GONE_AFTER)


def set_away(user: Any, away: bool) -> None:
    Presence.objects.update_or_create(user=user, defaults={"away": away, "seen_at": timezone.now()})
