"""Copies of the embedded database: backup, restore, and the move to PostgreSQL."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import copy
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from django.apps import apps
from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateField, Model
from filelock import FileLock, Timeout
from pgvector.django import VectorField

EMBEDDED = "embedded"
BATCH = 100  # a photo is a row of up to a megabyte or so


def embedded_file() -> Path:
    return settings.DATA_DIR / "regulars.sqlite3"


@contextmanager
def sole_user() -> Iterator[None]:
    """One server at a time uses the embedded database, and none while it is being replaced or moved."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(settings.DATA_DIR / "serve.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise CommandError(f"A server is already using {settings.DATA_DIR}. Stop it first.") from None
    try:
        yield
    finally:
        lock.release()


def snapshot(source: Path, target: Path) -> None:
    """A consistent copy, even of a database that is being written."""
    os.close(os.open(target, os.O_CREAT | os.O_WRONLY, 0o600))
    with closing(sqlite3.connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
        reading.backup(writing)


def check_backup(file: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as backup:
            backup.execute("SELECT 1 FROM customers_customer LIMIT 1")
            verdict = backup.execute("PRAGMA integrity_check").fetchone()[0]
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise CommandError(f"{file} is not a whole backup of Regulars: {verdict}.")


def copy_to_postgres() -> int:
    """Copies every row in one transaction, reads each back, and returns how many there were."""
    engine = {"ENGINE": "django.db.backends.sqlite3", "NAME": embedded_file()}
    connections.settings[EMBEDDED] = connections.configure_settings({"default": engine})["default"]
    executor = MigrationExecutor(connections[EMBEDDED])
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError("The embedded database is from an older version. Run `migrate` without DATABASE_URL first.")
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    with transaction.atomic():
        for model in models:
            _empty(model)  # migrating has made permissions and roles, with other ids than the copy's
        for model in models:
            _copy(model)
        _carry_counters_over()
        return sum(_compare(model) for model in models)


def _empty(model: type[Model]) -> None:
    if model._base_manager.exists():
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")


def _copy(model: type[Model]) -> None:
    rows = model._base_manager.using(EMBEDDED).iterator(BATCH)
    stamped = [
        field.name
        for field in model._meta.concrete_fields
        if isinstance(field, DateField) and (field.auto_now or field.auto_now_add)
    ]
    while batch := list(islice(rows, BATCH)):
        originals = [copy(row) for row in batch]
        model._base_manager.bulk_create(batch)
        if stamped:  # bulk_create has set these to the present
            model._base_manager.bulk_update(originals, stamped)


def _carry_counters_over() -> None:
    """From SQLite's counters, not the highest id left, so that an erased customer's number is never used again."""
    with connections[EMBEDDED].cursor() as source, connection.cursor() as target:
        for table, last in source.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0").fetchall():
            if table != "django_migrations":
                target.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])


def _compare(model: type[Model]) -> int:
    sides = [
        model._base_manager.using(alias).order_by("pk").values_list().iterator(BATCH) for alias in (EMBEDDED, "default")
    ]
    if not model._meta.pk.get_internal_type().endswith("AutoField"):
        sides = [iter(sorted(side, key=lambda row: str(row[0]))) for side in sides]  # the two may collate differently
    count, fields = 0, model._meta.concrete_fields
    for before, after in zip_longest(*sides, fillvalue=()):
        if list(map(_plain, fields, before)) != list(map(_plain, fields, after)):
            raise CommandError(f"A row of {model._meta.db_table} did not arrive unchanged, so nothing was moved.")
        count += 1
    return count


def _plain(field: Any, value: Any) -> Any:
    if isinstance(field, VectorField) and value is not None:
        return np.asarray(value, np.float32).tobytes()  # the two databases print the same floats differently
    return bytes(value) if isinstance(value, memoryview) else value
