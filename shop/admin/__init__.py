"""Importing a module registers its pages."""

from shop.admin import orders, rules, tickets  # noqa: F401
