from django.db import connection

from language import waiting


def release() -> None:
    """Before a wait: lets the next request in, and gives a pooled connection back. Reopening SQLite would be slow."""
    waiting.make_way()
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
