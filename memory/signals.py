"""Each is sent inside the transaction that made the change."""

from django.dispatch import Signal

memory_changed = Signal()  # customer_id
memory_withdrawn = Signal()  # customer: something was masked, deleted or forgotten, so drop any copy of it
