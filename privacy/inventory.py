"""What is held about one person, and how to find that person."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.apps import apps
from django.db.models import Q, QuerySet
from django.utils.text import capfirst

from customers.holdings import Holding, registry
from customers.models import Customer
from shop import contacts


@dataclass(frozen=True)
class Line:
    title: str
    count: int
    anonymised: bool


def holdings() -> list[Holding]:
    """In the order of the installed apps, whatever the order in which they were imported."""
    return [registry.holdings[model] for model in apps.get_models() if model in registry.holdings]


def title(holding: Holding) -> str:
    return str(capfirst(holding.model._meta.verbose_name_plural))


def count(customer_id: int) -> dict[str, int]:
    counts = {holding.label: holding.rows(customer_id).count() for holding in holdings()}
    return {label: number for label, number in counts.items() if number}


def describe(counts: dict[str, int]) -> Iterator[Line]:
    for holding in holdings():
        if holding.label in counts:
            yield Line(title(holding), counts[holding.label], bool(holding.anonymise))


def find(term: str) -> QuerySet[Customer]:
    """By the shop's id, name, order number, e-mail address or phone number."""
    term = term.strip()
    return Customer.objects.filter(Q(external_id=term) | Q(name__iexact=term) | contacts.known_by(term))
