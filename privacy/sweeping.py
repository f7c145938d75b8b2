"""The steps that remove a person from each place. Each looks afterwards, and raises if anything is left."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import Field, Model
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers.holdings import Holding, registry
from customers.models import Customer
from privacy import inventory
from sessions_app import hot
from sessions_app.models import Session

BATCH = 500
CHECKS = {
    "rows": _("No declared table has a row about the person."),
    "references": _("No column of any table points at the person or at one of their chats."),
    "cache": _("The cache holds none of their chats."),
    "database_file": _("The database file was rewritten without its free pages, and its log was emptied."),
}


class Incomplete(Exception):
    """Something is still there. The job tries again, and the receipt stays unsigned."""


def shut_out(customer: Customer) -> list[str]:
    """For a caller that holds the customer's lock. Returns the ids of their sessions, to which none can be added."""
    Customer.objects.filter(pk=customer.pk).update(erasing_since=timezone.now())
    return [str(pk) for pk in Session.objects.filter(customer=customer).values_list("pk", flat=True)]


def remove_rows(customer_id: int, session_ids: list[str]) -> None:
    for drop in registry.outside_copies:
        drop(customer_id)
    *dependants, customer = sorted(inventory.holdings(), key=_removal_order)
    for holding in (*dependants, customer):  # first, because a cascade would hide whose rows these were
        _remove_admin_log(holding, customer_id)
    for holding in dependants:
        _remove(holding, customer_id)
    if left := list(_pointing_at(customer_id, session_ids)):
        raise Incomplete(f"Still pointing at the customer: {', '.join(left)}")
    _remove(customer, customer_id)


def drop_hot_copies(session_ids: list[str]) -> None:
    for session_id in session_ids:
        hot.drop(session_id)
    if cache.get_many([hot.key(session_id) for session_id in session_ids]):
        raise Incomplete("A hot copy came back.")


def rewrite_database_file() -> bool:
    """SQLite keeps old bytes in half-empty pages and in its log, even with `secure_delete`. False if not SQLite."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return False
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if cursor.fetchone()[0]:
            raise Incomplete("A reader kept the write-ahead log from being emptied.")
    return True


def _removal_order(holding: Holding) -> tuple[bool, int, bool]:
    """Rows that are found through others go before those, and rows that stay are cut loose before any cascade."""
    return holding.model is Customer, -holding.via.count("__"), not holding.anonymise


def _remove(holding: Holding, customer_id: int) -> None:
    """In short transactions, so that other customers' turns do not wait for a long history."""
    ids = list(holding.rows(customer_id).values_list("pk", flat=True))
    for batch in batches(ids):
        with transaction.atomic():
            holding.remove(holding.model._base_manager.filter(pk__in=batch))
    if holding.rows(customer_id).exists():
        raise Incomplete(f"Rows are left in {holding.label}.")


def batches(ids: list[Any]) -> Iterator[list[Any]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


def _remove_admin_log(holding: Holding, customer_id: int) -> None:
    faces = [model for model in apps.get_models() if model._meta.concrete_model is holding.model]
    types = ContentType.objects.get_for_models(*faces, for_concrete_models=False).values()
    entries = LogEntry.objects.filter(content_type__in=types)
    if entries.exists():
        for batch in batches([str(pk) for pk in holding.rows(customer_id).values_list("pk", flat=True)]):
            entries.filter(object_id__in=batch).delete()


def _pointing_at(customer_id: int, session_ids: list[str]) -> Iterator[str]:
    """Goes by the schema and not by the declarations, so that it finds what they have missed."""
    for model, field in _columns():
        if field.related_model is Customer or field.name == "customer_id":
            ids: list[Any] = [customer_id]
        elif field.related_model is Session or field.name == "session_id":
            ids = session_ids
        else:
            continue
        if any(model._base_manager.filter(**{f"{field.name}__in": batch}).exists() for batch in batches(ids)):
            yield f"{model._meta.label_lower}.{field.name}"


def _columns() -> Iterator[tuple[type[Model], "Field[Any, Any]"]]:
    for model in apps.get_models(include_auto_created=True):
        yield from ((model, field) for field in model._meta.local_fields)
