"""What is held about one person."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.apps import apps
from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext as _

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


def count(*customer_ids: int) -> dict[str, int]:
    counts = {holding.label: holding.rows(*customer_ids).count() for holding in holdings()}
    return {label: number for label, number in counts.items() if number}


def describe(counts: dict[str, int]) -> Iterator[Line]:
    """Tables with no translated name are the product's working data, and share the last line."""
    technical = 0
    for holding in holdings():
        if holding.label not in counts:
            continue
        if isinstance(holding.model._meta.verbose_name, Promise):
            yield Line(title(holding), counts[holding.label], bool(holding.anonymise))
        else:
            technical += counts[holding.label]
    if technical:
        yield Line(_("Technical records"), technical, anonymised=False)
