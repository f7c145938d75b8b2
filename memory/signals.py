from django.dispatch import Signal

# customer. Something was masked, deleted or forgotten, so drop any copy of it. Sent inside that transaction.
memory_withdrawn = Signal()
memory_restored = Signal()  # customer. A memory was unmasked.
