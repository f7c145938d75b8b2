"""What each app holds about a customer, declared once in its `personal_data.py`.

Export, erasure and retention all read these declarations, so they cannot drift apart:

    personal(Message, expires=("conversations", "created_at"))
    personal(Transition, via="session__customer")
    personal(Order, anonymise={"customer": None, "address": ""})
    impersonal(Article)
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from django.db.models import Model, Q, QuerySet

RetentionKind = Literal["conversations", "traces", "memories", "tickets", "audit", "requests"]
Rows = QuerySet[Any]


@dataclass(frozen=True)
class Holding:
    model: type[Model]
    via: str
    omit: tuple[str, ...]
    anonymise: Mapping[str, Any]
    expires: tuple[RetentionKind, str] | None
    expirable: Q
    expire: Callable[[Rows], object] | None

    @property
    def label(self) -> str:
        return self.model._meta.label_lower

    def rows(self, *customer_ids: int) -> Rows:
        return self.model._base_manager.filter(**{f"{self.via}__in": customer_ids})

    def remove(self, rows: Rows) -> None:
        if self.anonymise:
            rows.update(**self.anonymise)
        else:
            rows.delete()


@dataclass
class Registry:
    holdings: dict[type[Model], Holding] = field(default_factory=dict)
    impersonal: set[type[Model]] = field(default_factory=set)
    outside_copies: list[Callable[[int], object]] = field(default_factory=list)
    process_caches: list[Callable[[], object]] = field(default_factory=list)


registry = Registry()


def personal(
    model: type[Model],
    *,
    via: str = "customer",
    omit: tuple[str, ...] = (),
    anonymise: Mapping[str, Any] | None = None,
    expires: tuple[RetentionKind, str] | None = None,
    expirable: Q | None = None,
    expire: Callable[[Rows], object] | None = None,
) -> None:
    """Declare that a model's rows belong to a customer.

    via        the lookup from the model to the customer's primary key
    omit       fields left out of the export (vectors and binary fields always are)
    anonymise  keep the rows and set these fields, instead of deleting; it must cut the link named by `via`
    expires    the retention period that applies, and the date field that it counts from
    expirable  the rows that retention may touch, when that is not all of them
    expire     what retention does with overdue rows, when that is not what erasure does
    """
    registry.holdings[model] = Holding(model, via, omit, anonymise or {}, expires, expirable or Q(), expire)


def impersonal(*models: type[Model]) -> None:
    """Declare that these models hold nothing about any customer."""
    registry.impersonal.update(models)


def outside_copy(drop: Callable[[int], object]) -> Callable[[int], object]:
    """Register a function that drops, for the customer with this primary key, what removing rows does not reach.

    It runs while the customer's rows still exist, may run again, and must raise if it could not do its job.
    """
    registry.outside_copies.append(drop)
    return drop


def process_cache(clear: Callable[[], object]) -> Callable[[], object]:
    """Register a function that empties an in-process cache. Every process calls it after an erasure."""
    registry.process_caches.append(clear)
    return clear
