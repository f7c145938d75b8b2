from contextlib import suppress

from celery import shared_task

from customers.identity import CustomerGone
from jobs.queue import PeriodicTask
from sessions_app import lifecycle


@shared_task(base=PeriodicTask)
def expire_idle_sessions() -> None:
    for session in lifecycle.idle()[:1000]:
        with suppress(CustomerGone):
            lifecycle.expire_if_idle(session)
