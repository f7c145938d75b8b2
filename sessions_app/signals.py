"""Each is sent inside the transaction that made the change."""

from django.dispatch import Signal

messages_stored = Signal()  # session, messages
session_ended = Signal()  # session
