"""Each is sent inside the transaction that made the change."""

from django.dispatch import Signal

memory_switched_off = Signal()  # customer
guest_merged = Signal()  # guest, customer: re-point the guest's rows, because the guest is deleted next
