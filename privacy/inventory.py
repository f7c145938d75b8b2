"""What is held about one person."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.apps import apps
from django.utils.text import capfirst

from customers.holdings import Holding, registry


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
