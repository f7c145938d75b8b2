"""Queries that every turn runs, compiled to SQL once.

Django takes several times longer to build such a query than the database takes to run it. The decorated function is
called once, with stand-ins for its arguments, so it may use them only as values in lookups:

    @prepared
    def unanswered(session_id: UUID) -> QuerySet[Message]:
        return Message.objects.filter(session=session_id, pending=True)

    unanswered(session.pk)  # a list

This leans on `SQLCompiler`, which is not public; tests/jobs/test_prepared.py compares it with the ORM on both stacks.
"""

import re
from collections.abc import Callable, Iterator
from copy import copy
from datetime import datetime
from functools import lru_cache
from itertools import count
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet

Row = TypeVar("Row")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:")


class _Slot(Expression):
    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """An argument is an id, a string, a time, None, or a short list of ids that is not empty."""

    @lru_cache(maxsize=64)
    def compiled(shape: tuple[int | None, ...]) -> tuple[Any, Any, str, tuple[Any, ...]]:
        slots = map(_Slot, count())
        queryset = build(*(next(slots) if size is None else [next(slots) for _ in range(size)] for size in shape))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        if any(_MOMENT.match(str(param)) for param in params):
            raise TypeError(f"{build.__name__} would keep one moment for ever. Pass the time as an argument.")
        converters = compiler.get_converters([column for column, *_ in compiler.select[: compiler.col_count]])
        compiler.get_converters = lambda columns: converters
        return queryset, compiler, sql, tuple(params)

    def run(*arguments: Any) -> list[Row]:
        queryset, compiler, sql, params = compiled(tuple(len(a) if isinstance(a, list) else None for a in arguments))
        connection = connections[DEFAULT_DB_ALIAS]
        values = [_adapted(value, connection) for value in _flat(arguments)]
        bound = tuple(values[param.place] if isinstance(param, _Slot) else param for param in params)
        compiler, query = copy(compiler), copy(queryset.query)
        compiler.connection, compiler.as_sql = connection, lambda: (sql, bound)
        query.get_compiler = lambda *args, **options: compiler
        ready = object.__new__(type(queryset))
        vars(ready).update(vars(queryset), _query=query)
        return list(ready)

    return run


def _flat(arguments: tuple[Any, ...]) -> Iterator[Any]:
    for argument in arguments:
        yield from argument if isinstance(argument, list) else [argument]


def _adapted(value: Any, connection: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value.hex if isinstance(value, UUID) and not connection.features.has_native_uuid_field else value
