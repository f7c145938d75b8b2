"""Rows and columns: find the delimiter and the header, and pass over what is not data."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from django.utils.translation import gettext as _

from shop.importing.cells import Cell, clean
from shop.importing.entries import Entry, Line, check_row_limit
from shop.importing.layouts import header_score
from shop.importing.problems import Unreadable

Row = Sequence[Cell]

DELIMITERS = ",;\t|"
HEAD_ROWS = 50
HEAD_CHARACTERS = 1 << 16
LONGEST_LINE = 1 << 20
MAX_COLUMNS = 1000


def delimiter_of(head: str, expected: Collection[str]) -> str:
    """The one that shows the most known column names, and failing that the most columns."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows: list[Row] = []
        with suppress(csv.Error):
            rows += islice(csv.reader(io.StringIO(head, newline=""), delimiter=delimiter), HEAD_ROWS)
        return max((header_score(row, expected) for row in rows), default=0), _usual_width(rows)

    return max(DELIMITERS, key=merit)


def csv_rows(text: io.TextIOWrapper, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    row = 1
    try:
        for cells in reader:
            yield cells
            row += 1
    except csv.Error:
        raise Unreadable(
            _("Row %s has a misplaced quotation mark or an overlong cell. Correct it, or export the file again.") % row
        ) from None


def entries(rows: Iterator[Row], expected: Collection[str]) -> Iterator[Entry]:
    head = [_narrow(row) for row in islice(rows, HEAD_ROWS)]
    position = _header_position(head, expected)
    header = head[position]
    headers = [clean(str(cell)) for cell in header]
    width = max((place for place, name in enumerate(headers, 1) if name), default=0)
    for number, row in enumerate(chain(head[position + 1 :], rows), position + 2):
        check_row_limit(number)
        if row != header and not _is_blank(row):
            yield Entry(number, [Line(headers, row)], _fault(row, width, len(header)))


def _fault(row: Row, named_width: int, full_width: int) -> str:
    if len(row) > full_width and not _is_blank(row[named_width:]):
        return _("This row has more cells than the header. Put quotation marks round values that hold the separator.")
    if len(row) < named_width:
        return _("This row has fewer cells than the header, so it may be cut short. Complete it or delete it.")
    return ""


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    while line := text.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            raise csv.Error
        yield line.removesuffix("\x1a")  # the end-of-file mark of old Windows programs


def _narrow(row: Row) -> Row:
    if not _is_blank(row[MAX_COLUMNS:]):
        raise Unreadable(_("The file has more than %s columns. Delete those that are not needed.") % MAX_COLUMNS)
    return row[:MAX_COLUMNS]


def _is_blank(row: Row) -> bool:
    return not any(str(cell).strip() for cell in row)


def _filled(row: Row) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(width for width in map(_filled, rows) if width > 1)
    return widths.most_common(1)[0][0] if widths else 0


def _header_position(head: list[Row], expected: Collection[str]) -> int:
    if all(map(_is_blank, head)):
        raise Unreadable(_("The file holds no data."))
    scores = [header_score(row, expected) for row in head]
    if max(scores) >= 2:
        return scores.index(max(scores))
    width = max(_usual_width(head), 1)
    return next(position for position, row in enumerate(head) if _filled(row) >= width)
