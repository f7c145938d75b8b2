"""Importing a module registers its jobs."""

from shop import changes, sync, tickets, webhooks  # noqa: F401
