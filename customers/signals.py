"""Each is sent inside the transaction that made the change."""

from django.dispatch import Signal

memory_switched_off = Signal()  # customer
