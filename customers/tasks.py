from celery import shared_task
from django.utils import timezone

from customers.models import Token
from jobs.queue import PeriodicTask


@shared_task(base=PeriodicTask)
def drop_expired_tokens() -> None:
    Token.objects.filter(expires_at__lt=timezone.now()).delete()
