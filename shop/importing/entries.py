"""What every kind of file is reduced to."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import gettext as _

from shop.importing.cells import Cell
from shop.importing.problems import Unreadable


@dataclass(frozen=True)
class Line:
    headers: Sequence[str]
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Entry:
    """A row of a table, or an order in JSON with a line for each item. `fault` says why it cannot be trusted."""

    row: int
    lines: Sequence[Line]
    fault: str = ""


def check_row_limit(row: int) -> None:
    if row > settings.IMPORT_MAX_ROWS:
        raise Unreadable(_("The file has more than %s rows (IMPORT_MAX_ROWS). Split it.") % settings.IMPORT_MAX_ROWS)
