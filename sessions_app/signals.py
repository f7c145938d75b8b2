"""Each is sent inside the transaction that made the change."""

from django.dispatch import Signal

messages_stored = Signal()  # session, messages
sessions_expiring = Signal()  # sessions, a queryset that retention is about to delete
session_ended = Signal()  # session
