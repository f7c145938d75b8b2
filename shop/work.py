"""Importing a module registers its jobs."""

from shop import changes, tickets, webhooks  # noqa: F401
