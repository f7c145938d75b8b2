from celery.schedules import crontab
from django.utils import timezone

from customers.models import Token
from jobs.queue import periodic


@periodic(crontab(minute="17"))
def drop_expired_tokens() -> None:
    Token.objects.filter(expires_at__lt=timezone.now()).delete()
