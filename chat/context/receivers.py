from typing import Any

from django.dispatch import receiver

from chat.context.models import TopicSummary, TurnNote
from customers.models import Customer
from memory import exclusions
from memory.signals import memory_withdrawn


@receiver(memory_withdrawn)
def drop_copies(customer: Customer, **_: Any) -> None:
    """Summaries are made again, without it, when a turn next needs them."""
    withdrawn = exclusions.of(customer).withdrawn
    TurnNote.objects.filter(message__in=withdrawn).delete()
    TurnNote.objects.filter(reply__in=withdrawn).update(reply=None, text="", entities=[])
    TopicSummary.objects.filter(session__customer=customer).delete()
