from typing import Any

from celery.signals import task_prerun
from django.core.signals import request_started
from django.db.models import Model
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from privacy import holds, inventory, process_caches


@receiver(request_started)
@task_prerun.connect
def watch_for_erasures(**_: Any) -> None:
    process_caches.watch()


def keep_if_held(instance: Model, **_: Any) -> None:
    holds.keep_copy(instance)


# Memories are the one thing that customers, staff and decay all delete. This covers every way in which they do.
for holding in inventory.holdings():
    if holding.expires and holding.expires[0] == "memories":
        pre_delete.connect(keep_if_held, sender=holding.model)
