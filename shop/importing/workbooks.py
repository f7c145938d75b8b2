"""The rows of an XLSX file, streamed."""

import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from typing import IO, Any

from django.conf import settings
from django.utils.translation import gettext as _

from shop.importing.cells import EXCEL_DIGITS, Cell
from shop.importing.layouts import header_score
from shop.importing.problems import Unreadable, quoted
from shop.importing.tables import HEAD_ROWS, Row


@contextmanager
def open_rows(stream: IO[bytes], expected: Collection[str], notes: list[str]) -> Iterator[Iterator[Row]]:
    """The sheet that looks most like what is expected."""
    from openpyxl import load_workbook  # slow to import, and most processes never need it

    with _refusing_damage(), warnings.catch_warnings(action="ignore"):
        _check_unpacked_size(stream)
        book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        sheet = max(book.worksheets, key=lambda sheet: (sheet.sheet_state == "visible", _score(sheet, expected)))
    if len(book.worksheets) > 1:
        notes.append(_("Only the sheet %s was read.") % quoted(sheet.title))
    with closing(book):
        yield _rows(sheet)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except Exception:  # openpyxl lets through whatever zipfile, zlib and its XML parser raise.
        raise Unreadable(_("This is not an XLSX workbook, or it is damaged. Unzip it, or save it again.")) from None


def _check_unpacked_size(stream: IO[bytes]) -> None:
    """zipfile never unpacks more than a member declares, so the declared sizes can be trusted."""
    limit = settings.IMPORT_MAX_UNPACKED_BYTES
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise Unreadable(
                _("The workbook unpacks to more than %s bytes (IMPORT_MAX_UNPACKED_BYTES). Save it as CSV.") % limit
            )


def _score(sheet: Any, expected: Collection[str]) -> int:
    return max((header_score(row, expected) for row in islice(_rows(sheet), HEAD_ROWS)), default=0)


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some exporters declare one cell and write thousands.
    width = 0
    with _refusing_damage():
        for cells in sheet.iter_rows():
            row = [_cell(cell) for cell in cells]
            width = max(width, len(row)) if row else width
            # A workbook leaves out empty cells at the end of a row, which does not mean that it was cut short.
            yield row + [""] * (width - len(row)) if row else row


def _cell(cell: Any) -> Cell:
    value = cell.value
    if value is None or isinstance(value, str | datetime):
        return value or ""
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if abs(value) >= 10**EXCEL_DIGITS:
        return f"{Decimal(value):.2E}"  # Its last digits are lost, and this is how Excel shows that.
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return Decimal(f"{value:.{EXCEL_DIGITS}g}")
