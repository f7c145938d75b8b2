"""The steps that remove a person from each place. Each looks afterwards, and raises if anything is left."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import Field, Model
from django.utils import timezone

from customers.holdings import Holding, registry
from customers.models import Customer
from privacy import inventory, sqlite_wipe
from sessions_app import cache as session_cache
from sessions_app.models import Session

BATCH = 100


class Incomplete(Exception):
    """Something is still there. The job tries again, and the receipt stays unsigned."""


def shut_out(customer: Customer) -> list[str]:
    """For a caller that holds the customer's lock. Returns the ids of their sessions, to which none can be added."""
    Customer.objects.filter(pk=customer.pk).update(erasing_since=timezone.now())
    return [str(pk) for pk in Session.objects.filter(customer=customer).values_list("pk", flat=True)]


def remove_rows(customer_ids: list[int], session_ids: list[str]) -> None:
    for drop in registry.outside_copies:
        for customer_id in customer_ids:
            drop(customer_id)
    later_first = inventory.holdings()[::-1]  # messages before their chats, so that no cascade is long
    *dependants, customer = sorted(later_first, key=_removal_order)
    for holding in (*dependants, customer):  # first, because a cascade would hide whose rows these were
        _remove_admin_log(holding, customer_ids)
    for holding in dependants:
        _remove(holding, customer_ids)
    if left := list(_pointing_at(customer_ids, session_ids)):
        raise Incomplete(f"Still pointing at the customer: {', '.join(left)}")
    _remove(customer, customer_ids)


def drop_hot_copies(session_ids: list[str]) -> None:
    for session_id in session_ids:
        session_cache.drop(session_id)
    if cache.get_many([session_cache.key(session_id) for session_id in session_ids]):
        raise Incomplete("A hot copy came back.")


def wipe_database_file() -> bool:
    """False where the file is not ours to wipe: on PostgreSQL, or inside a transaction."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return False
    command = [sys.executable, "-I", sqlite_wipe.__file__, str(connection.settings_dict["NAME"])]
    status = subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode
    if status not in (0, sqlite_wipe.UNSUPPORTED):
        raise Incomplete(f"Wiping the database file ended with status {status}.")
    return status == 0


def _removal_order(holding: Holding) -> tuple[bool, int, bool]:
    """Rows that are found through others go before those, and rows that stay are cut loose before any cascade."""
    return holding.model is Customer, -holding.via.count("__"), not holding.anonymise


def _remove(holding: Holding, customer_ids: list[int]) -> None:
    ids = list(holding.rows(*customer_ids).values_list("pk", flat=True))
    in_short_transactions(ids, lambda batch: holding.remove(holding.model._base_manager.filter(pk__in=batch)))
    if holding.rows(*customer_ids).exists():
        raise Incomplete(f"Rows are left in {holding.label}.")


def in_short_transactions(ids: list[Any], change: Callable[[list[Any]], object]) -> None:
    """So that other customers' turns do not wait for a long history."""
    for batch in batches(ids):
        with transaction.atomic():
            change(batch)


def batches(ids: list[Any]) -> Iterator[list[Any]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


def _remove_admin_log(holding: Holding, customer_ids: list[int]) -> None:
    faces = [model for model in apps.get_models() if model._meta.concrete_model is holding.model]
    types = ContentType.objects.get_for_models(*faces, for_concrete_models=False).values()
    entries = LogEntry.objects.filter(content_type__in=types)
    if entries.exists():
        for batch in batches([str(pk) for pk in holding.rows(*customer_ids).values_list("pk", flat=True)]):
            entries.filter(object_id__in=batch).delete()


def _pointing_at(customer_ids: list[int], session_ids: list[str]) -> Iterator[str]:
    """Goes by the schema and not by the declarations, so that it finds what they have missed."""
    for model, field in _columns():
        if field.related_model is Customer or field.name == "customer_id":
            ids: list[Any] = customer_ids
        elif field.related_model is Session or field.name == "session_id":
            ids = session_ids
        else:
            continue
        if any(model._base_manager.filter(**{f"{field.name}__in": batch}).exists() for batch in batches(ids)):
            yield f"{model._meta.label_lower}.{field.name}"


def _columns() -> Iterator[tuple[type[Model], "Field[Any, Any]"]]:
    for model in apps.get_models(include_auto_created=True):
        yield from ((model, field) for field in model._meta.local_fields)
