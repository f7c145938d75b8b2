"""Importing a module registers its pages."""

from shop.admin import orders, products, rules, tickets  # noqa: F401
