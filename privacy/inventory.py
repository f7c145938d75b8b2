"""What is held about one person."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.apps import apps
from django.db.models import Model
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat.console.models import Note
from customers.holdings import Holding, registry
from customers.models import Customer
from customers.vault.models import VaultEntry
from memory.models import MemoryCandidate, MemorySummary, PastValue, UserMemory
from privacy.models import DataRequest, HeldRecord
from sessions_app.models import EmailAddress, Message, Photo, Session
from shop.models import Order, Ticket

# What a person would recognise, the most telling first. The other tables are the product's working data.
MAIN: list[type[Model]] = [UserMemory, Session, Message, Photo, Order, Ticket]
OTHER: list[type[Model]] = [
    Customer,
    VaultEntry,
    EmailAddress,
    PastValue,
    MemoryCandidate,
    MemorySummary,
    Note,
    DataRequest,
    HeldRecord,
]
READABLE = MAIN + OTHER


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
    for model in READABLE:
        holding = registry.holdings[model]
        if holding.label in counts:
            yield Line(title(holding), counts[holding.label], bool(holding.anonymise))
    named = {model._meta.label_lower for model in READABLE}
    if technical := sum(number for label, number in counts.items() if label not in named):
        yield Line(_("Technical records"), technical, anonymised=False)
