from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from chat import staff_on_duty
from chat.console import digests
from customers.identity import CustomerGone
from jobs.queue import JobTask, PeriodicTask
from sessions_app import handoff, updates
from sessions_app.models import Message, Session

PATIENCE = timedelta(minutes=5)
SECONDS_A_RUN = 3


@shared_task(base=JobTask)
def digest_chat(session_id: str) -> None:
    digests.write(session_id)


@shared_task(base=PeriodicTask)
def find_stale_digests() -> None:
    if digests.stale().exists():
        digest_stale_chats.enqueue()


@shared_task(base=JobTask)
def digest_stale_chats(_ref: str) -> None:
    if digests.catch_up(digests.stale(), SECONDS_A_RUN):
        digest_stale_chats.enqueue()


@shared_task(base=PeriodicTask)
def reassure_waiting_customers() -> None:
    """A customer whom nobody has picked up is told, once, where they stand."""
    for session in _kept_waiting()[:200]:
        with suppress(CustomerGone), transaction.atomic():
            updates.lock(session)
            if _kept_waiting().filter(pk=session.pk).exists():
                with handoff.in_language_of(session):
                    handoff.notify(session, _what_to_expect(), reassurance=True)


def _kept_waiting() -> QuerySet[Session]:
    told = Message.objects.filter(
        session=OuterRef("pk"), created_at__gt=OuterRef("handed_off_at"), extras__has_key="reassurance"
    )
    return Session.objects.filter(
        ~Exists(told),
        status=Session.Status.OPEN,
        handler=Session.Handler.WAITING,
        handed_off_at__lt=timezone.now() - PATIENCE,
    )


def _what_to_expect() -> str:
    if staff_on_duty.anyone():
        news = _("Sorry for the wait: our team is helping other customers.")
    elif settings.STAFF_HOURS:
        news = _("Nobody is on duty right now. Our hours: %(hours)s.") % {"hours": settings.STAFF_HOURS}
    else:
        news = _("Nobody is on duty right now.")
    options = _("You keep your place, and our answer will appear here. You can go back to the assistant at any time.")
    return f"{news} {options}"
