from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_out
from django.dispatch import receiver

from chat.console import duty, tasks
from chat.console.models import ChatWords
from customers.models import Customer
from memory.signals import memory_restored, memory_withdrawn
from sessions_app.models import Message, Session
from sessions_app.signals import messages_stored, session_ended


@receiver(user_logged_out)
def go_off_duty(user: User | None, **signal: Any) -> None:
    if user is not None:
        duty.check_out(user)


@receiver(session_ended)
def digest_ended_chat(session: Session, **signal: Any) -> None:
    tasks.digest_chat.enqueue(session.pk, customer_id=session.customer_id)


@receiver(messages_stored)
def follow_messages(session: Session, messages: list[Message], **signal: Any) -> None:
    """A usual turn costs nothing here. An import does not raise the revision, so its words are dropped instead."""
    if session.imported:
        ChatWords.objects.filter(session=session).delete()
    elif any(message.extras.get("unanswered") for message in messages):
        tasks.digest_chat.enqueue(session.pk, customer_id=session.customer_id)


@receiver([memory_withdrawn, memory_restored])
def drop_words(customer: Customer, **signal: Any) -> None:
    """They are written again within a minute, without the messages behind whatever is then withdrawn."""
    ChatWords.objects.filter(session__customer=customer).delete()
