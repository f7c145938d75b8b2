from contextlib import suppress
from typing import Any
from uuid import UUID

from django.apps import AppConfig
from django.conf import settings
from django.db import connections
from django.db.models import Count, Exists, Q, QuerySet
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from customers import identity
from customers.models import Customer
from customers.signals import memory_switched_off
from jobs.models import Job
from memory import editing, exclusions, learning, summaries, tasks, tombstones
from memory.models import Category, CategoryPolicy, Evidence
from sessions_app.models import Message, Session
from sessions_app.signals import messages_stored, session_ended, sessions_expiring


@receiver(messages_stored)
def learn_from(session: Session, messages: list[Message], **signal: Any) -> None:
    customer_id = session.customer_id
    customer = identity.lock(customer_id) if session.imported else session.customer  # a live one was just locked
    if not customer.memory_enabled:
        exclusions.mark(customer_id, [message.pk for message in messages], Evidence.State.UNUSED)
        return
    if session.imported and (wiped := tombstones.forgotten_at(customer_id, tombstones.EVERYTHING)):
        exclusions.mark(customer_id, [each.pk for each in messages if each.sent_at < wiped], Evidence.State.UNUSED)
    if any(message.role == Message.Role.CUSTOMER for message in messages):
        learning.learn.enqueue(customer_id, customer_id=customer_id)
        _schedule_summary(session)


@receiver(session_ended)
def migrate_session(session: Session, **signal: Any) -> None:
    tasks.migrate.enqueue(session.pk, customer_id=session.customer_id)


@receiver(memory_switched_off)
def remove_what_was_learnt(customer: Customer, **signal: Any) -> None:
    editing.remove_everything(customer)


@receiver(sessions_expiring)
def drop_summary_lines(sessions: QuerySet[Session], **signal: Any) -> None:
    for customer_id in sorted(set(sessions.values_list("customer", flat=True))):
        with suppress(identity.CustomerGone):
            identity.lock(customer_id)
            messages = Message.objects.filter(customer=customer_id, session__in=sessions)
            summaries.drop_lines(customer_id, set(messages.values_list("pk", flat=True)))


@receiver(post_migrate)
def list_every_category(app_config: AppConfig, using: str, **signal: Any) -> None:
    if app_config.label == "memory" and CategoryPolicy._meta.db_table in connections[using].introspection.table_names():
        policies = [CategoryPolicy(category=category) for category in Category]
        CategoryPolicy.objects.using(using).bulk_create(policies, ignore_conflicts=True)


def _schedule_summary(session: Session) -> None:
    turns, scheduled = (0, False) if session.imported else _progress(session.pk, str(session.pk))[0]
    if turns % max(settings.MEMORY_SUMMARY_TURNS, 1) == 0:
        tasks.migrate.enqueue(session.pk, customer_id=session.customer_id)
    elif not scheduled:
        tasks.migrate.enqueue(session.pk, customer_id=session.customer_id, delay=settings.MEMORY_SUMMARY_MINUTES * 60)


def _progress(session_id: UUID, ref: str) -> QuerySet[Session, tuple[int, bool]]:
    """The number of turns, and whether a summary is already asked for."""
    turns = Count("messages", filter=Q(messages__role=Message.Role.CUSTOMER))
    scheduled = Exists(Job.objects.filter(kind=tasks.migrate.name, ref=ref))
    return Session.objects.filter(pk=session_id).values("pk").annotate(turns=turns).values_list("turns", scheduled)
