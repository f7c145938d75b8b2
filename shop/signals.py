from django.dispatch import Signal

# Sent with `ticket`, inside the transaction that approves, rejects or resolves it.
ticket_decided = Signal()
