from typing import Any

from celery.signals import task_prerun
from django.core.signals import request_started
from django.dispatch import receiver

from privacy import process_caches


@receiver(request_started)
@task_prerun.connect
def watch_for_erasures(**_: Any) -> None:
    process_caches.watch()
