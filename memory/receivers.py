"""What memory does when a lower layer says so. A turn needs no signal: it calls `tasks.after_turn`."""

from contextlib import suppress
from typing import Any

from django.apps import AppConfig
from django.db import connections
from django.db.models import QuerySet
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from customers import identity
from customers.models import Customer
from customers.signals import memory_switched_off
from memory import confirmed, editing, exclusions, summaries, tasks, tombstones
from memory.models import Category, CategoryPolicy, Evidence, UserMemory
from sessions_app.models import Message, Session
from sessions_app.signals import messages_stored, session_ended, sessions_expiring
from shop.models import Ticket
from shop.signals import ticket_decided


@receiver(messages_stored)
def learn_outside_a_turn(session: Session, messages: list[Message], **signal: Any) -> None:
    customer = identity.lock(session.customer_id) if session.imported else session.customer  # a live one is locked
    if not customer.memory_enabled:
        exclusions.mark(customer.pk, [message.pk for message in messages], Evidence.State.UNUSED)
    elif session.imported:
        _hide_what_may_be_forgotten(customer, messages)
    if session.imported or any(not each.pending and each.role != Message.Role.ASSISTANT for each in messages):
        tasks.extract_memories.enqueue(customer.pk, customer_id=customer.pk)


@receiver(session_ended)
def migrate_when_ended(session: Session, **signal: Any) -> None:
    if not session.imported:  # extraction asks for that, once it has read the chat
        tasks.migrate_session.enqueue(session.pk, customer_id=session.customer_id)


@receiver(ticket_decided)
def learn_from_approval(ticket: Ticket, **signal: Any) -> None:
    confirmed.teach_approved(ticket)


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


def _hide_what_may_be_forgotten(customer: Customer, imported: list[Message]) -> None:
    """Until an import has been read, nobody knows whether it says something that was since forgotten or masked."""
    if wiped := tombstones.forgotten_at(customer.pk, tombstones.EVERYTHING):
        exclusions.mark(customer.pk, [each.pk for each in imported if each.sent_at < wiped], Evidence.State.UNUSED)
        imported = [each for each in imported if each.sent_at >= wiped]
    if any(each.role == Message.Role.CUSTOMER for each in imported) and (
        tombstones.exist(customer.pk) or customer.memories.filter(status=UserMemory.Status.MASKED).exists()
    ):
        exclusions.mark(customer.pk, [each.pk for each in imported], Evidence.State.UNREAD, told=False)
