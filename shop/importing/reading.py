"""What reading orders and reading products share: taking a value from rows, or saying which cell is wrong."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any, ClassVar, TypeVar
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext as _

from shop.importing import amounts, cells, dates
from shop.importing.cells import Cell
from shop.importing.conventions import Conventions
from shop.importing.documents import Shape
from shop.importing.layouts import Columns, Fields, Layouts
from shop.importing.problems import BadValue, Problem, quoted
from shop.importing.report import Report

T = TypeVar("T")
Rows = Sequence[tuple[int, Fields]]


@dataclass(frozen=True)
class Staged:
    """An entry's mapped cells, a set of fields for each of its lines."""

    row: int
    lines: list[Fields]
    fault: str = ""


class Reader(ABC):
    """Turns the rows of one order or product into a record."""

    NOUN: ClassVar[str]  # plural, for the audit log and the command's output
    LAYOUTS: ClassVar[Layouts]
    SHAPE: ClassVar[Shape]
    REQUIRED: ClassVar[tuple[str, ...]]
    ANCHORS: ClassVar[set[str]]  # a row with all of these is no row of sums or remark
    MOST_ROWS: ClassVar[int]

    def __init__(self, columns: Columns, conventions: Conventions, report: Report) -> None:
        self.columns, self.layout, self.report = columns, columns.layout, report
        self.conventions, self.options = conventions, conventions.options
        usual_zone = ZoneInfo(self.layout.time_zone) if self.layout.time_zone else timezone.get_default_timezone()
        self.zone = self.options.time_zone or usual_zone

    @abstractmethod
    def review_columns(self) -> None:
        """Notes what the file lacks, or raises `Unreadable`."""

    @abstractmethod
    def group_key(self, fields: Fields) -> str:
        """What the rows of one record share. Raises `LookupError` or `BadValue` if this row does not say."""

    @abstractmethod
    def read(self, entries: Sequence[Staged]) -> Any:
        """None for what is left out. Raises `Problem`."""

    def closing_notes(self) -> None:  # noqa: B027
        """Notes what only the whole file shows."""

    @abstractmethod
    def store(self, records: Iterable[Any]) -> Counter[str]: ...

    def _rows(self, entries: Sequence[Staged]) -> Rows:
        rows = [(entry.row, fields) for entry in entries for fields in entry.lines]
        if faulty := next((entry for entry in entries if entry.fault), None):
            raise Problem(faulty.row, "", faulty.fault)
        if len(rows) > self.MOST_ROWS:
            raise Problem(rows[0][0], "", _("More than %s rows have this id. Check the id column.") % self.MOST_ROWS)
        return rows

    def _one(self, rows: Rows, name: str, read: Callable[[Cell], T]) -> T | None:
        """A value that any of the rows may give, and on which they must agree."""
        values = values_of(rows, name, read)
        if len(values) > 1:
            row = next(row for row in rows if values_of([row], name, read) == values[1:2])
            message = _("This differs from row %s, which has the same id. Make them agree, or map another column.")
            raise Problem(row[0], row[1][name][0], message % next(n for n, fields in rows if name in fields))
        return values[0] if values else None

    def _required(self, rows: Rows, name: str, read: Callable[[Cell], T]) -> T:
        value = self._one(rows, name, read)
        if value is None or value == "":
            raise self._problem(rows, name, _("This is empty. Fill it in, or delete the row."))
        return value

    def _problem(self, rows: Rows, name: str, message: str) -> Problem:
        return Problem(rows[0][0], self.columns.used.get(name, ""), message)

    def _moment(self, cell: Cell) -> datetime:
        return dates.read_moment(cell, self.conventions.date_orders, self.zone)

    def _money(self, cell: Cell) -> Decimal:
        return amounts.read_total(cell, self.conventions.decimal_marks)

    def _currency(self, rows: Rows, amount: str, usual: Callable[[], str]) -> str:
        currency = (
            self._one(rows, "currency", partial(_currency_code, fallback=self.options.currency))
            or next(filter(None, values_of(rows, amount, amounts.currency_of)), "")
            or self.options.currency
            or usual()
        )
        if not currency:
            raise self._problem(rows, "currency", _("The currency is not given. Say which it is (--currency)."))
        return currency


def values_of(rows: Rows, name: str, read: Callable[[Cell], T]) -> list[T]:
    """The different values that the rows give for a field."""
    values: list[T] = []
    previous = None
    for row, fields in rows:
        if name in fields and fields[name] != previous:
            column, cell = previous = fields[name]
            try:
                value = read(cell)
            except BadValue as error:
                raise Problem(row, column, str(error)) from None
            if value not in values:
                values.append(value)
    return values


def _currency_code(cell: Cell, fallback: str) -> str:
    if code := amounts.currency_of(cell) or fallback:
        return code
    raise BadValue(_("%s does not name one currency. Say which it is (--currency).") % quoted(cell))


def read_pairs(cell: Cell) -> dict[str, str]:
    """From "size: M; colour: red". A value with no name is called "option"."""
    options: dict[str, str] = {}
    for text in filter(None, map(str.strip, re.split("[;；]", cells.read_text(cell, 5000)))):
        *name, value = re.split("[:：]", text, maxsplit=1)
        label = name[0].strip() if name else "option"
        options[label] = f"{options[label]}; {value.strip()}" if label in options else value.strip()
    return options
