from typing import Any

from django.dispatch import receiver

from customers.models import Customer
from customers.signals import memory_switched_off
from memory.recall.models import MessageVector
from memory.recall.tasks import request_indexing
from memory.signals import memory_changed
from sessions_app.models import Message, Session
from sessions_app.signals import messages_stored, session_ended


@receiver(messages_stored)
def index_messages(session: Session, messages: list[Message], **signal: Any) -> None:
    """A message in mid-turn waits for its reply: by then the turn has embedded it, and the vector is reused."""
    if not all(message.pending for message in messages):
        request_indexing(session.customer_id)


@receiver(session_ended)
def index_unanswered_messages(session: Session, **signal: Any) -> None:
    request_indexing(session.customer_id)


@receiver(memory_changed)
def index_memories(customer_id: int, **signal: Any) -> None:
    request_indexing(customer_id)


@receiver(memory_switched_off)
def drop_vectors(customer: Customer, **signal: Any) -> None:
    MessageVector.objects.filter(customer=customer).delete()
