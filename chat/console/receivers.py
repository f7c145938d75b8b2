from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_out
from django.dispatch import receiver

from chat.console import duty


@receiver(user_logged_out)
def go_off_duty(user: User | None, **signal: Any) -> None:
    if user is not None:
        duty.check_out(user)
