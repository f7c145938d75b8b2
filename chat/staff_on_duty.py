"""Who is on duty: anyone who may answer chats, has the console open, and has not said that they are away."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

GONE_AFTER = timedelta(minutes=3)  # a browser wakes a background tab about once a minute


def users() -> QuerySet[User]:
    recently = timezone.now() - GONE_AFTER
    return User.objects.filter(is_active=True, presence__away=False, presence__seen_at__gt=recently)


def anyone() -> bool:
    return users().exists()
