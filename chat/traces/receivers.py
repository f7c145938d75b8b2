from typing import Any

from django.dispatch import receiver

from chat.traces.models import Trace
from customers.models import Customer
from memory.signals import memory_withdrawn


@receiver(memory_withdrawn)
def redact(customer: Customer, **_: Any) -> None:
    """Any of the customer's prompts may have quoted what is now withdrawn. The figures stay."""
    traces = Trace.objects.filter(session__customer=customer, redacted=False)
    traces.update(requests=[], used=[], tool_calls=[], state_change={}, redacted=True)
