"""Who is on duty: anyone who may answer chats, has the console open, and has not said that they are away."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from chat.console.models import Presence

GONE_AFTER = timedelta(minutes=3)  # a browser wakes a background tab about once a minute
WRITE_EVERY = timedelta(seconds=30)


def on_duty() -> QuerySet[User]:
    recently = timezone.now() - GONE_AFTER
    return User.objects.filter(is_active=True, presence__away=False, presence__seen_at__gt=recently)


def anyone_on_duty() -> bool:
    return on_duty().exists()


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
