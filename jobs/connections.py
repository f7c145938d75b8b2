from django.db import connection


def release() -> None:
    """Gives this thread's pooled connection back before a wait. SQLite has no pool, and reopening it is slow."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
