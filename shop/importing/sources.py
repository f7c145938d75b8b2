"""Open a file by what is in it, whatever its name, within the stated limits."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO

from django.conf import settings
from django.utils.translation import gettext as _

from language.decoding import DecodingError, open_text
from shop.importing import documents, tables, workbooks
from shop.importing.entries import Entry
from shop.importing.problems import Unreadable
from shop.importing.report import Report

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@contextmanager
def open_entries(
    stream: IO[bytes], expected: Collection[str], shape: documents.Shape, encoding: str, report: Report
) -> Iterator[Iterator[Entry]]:
    """`expected` are the column names that are known or that the user gave: they help to find the header."""
    if stream.seek(0, io.SEEK_END) > settings.IMPORT_MAX_BYTES:
        raise Unreadable(
            _("The file is larger than %s bytes (IMPORT_MAX_BYTES). Split it.") % settings.IMPORT_MAX_BYTES
        )
    stream.seek(0)
    magic = stream.read(4)
    if magic == OLD_OFFICE:
        raise Unreadable(_("This is an old or password-protected Excel file. Save it as XLSX or CSV."))
    if magic == ZIP:
        with workbooks.open_rows(stream, expected, report.notes) as rows:
            yield tables.entries(rows, expected)
        return
    try:
        text = open_text(stream, encoding)
    except DecodingError as error:
        raise Unreadable(str(error)) from None
    report.encoding = text.encoding.upper()
    try:
        yield _text_entries(text, expected, shape)
    finally:
        text.detach()  # The stream is the caller's to close.


def _text_entries(text: io.TextIOWrapper, expected: Collection[str], shape: documents.Shape) -> Iterator[Entry]:
    start = text.tell()
    head = text.read(tables.HEAD_CHARACTERS)
    text.seek(start)
    if head.lstrip().startswith("<"):
        raise Unreadable(_("This is a web page or XML. Open it in a spreadsheet and save it as XLSX or CSV."))
    if documents.START.match(head):
        return documents.entries(text, shape)
    return tables.entries(tables.csv_rows(text, tables.delimiter_of(head, expected)), expected)
