from contextlib import suppress

from celery import shared_task

from customers.identity import CustomerGone
from jobs.queue import JobTask, PeriodicTask
from sessions_app import lifecycle, mail, reminders


@shared_task(base=PeriodicTask)
def expire_idle_sessions() -> None:
    for session in lifecycle.idle()[:1000]:
        with suppress(CustomerGone):
            lifecycle.expire_if_idle(session)


@shared_task(base=JobTask)
def mail_unread(customer_id: str) -> None:
    reminders.remind(int(customer_id))


@shared_task(base=JobTask, max_attempts=30)  # about a day
def send_email(email_id: str) -> None:
    mail.deliver(email_id)
