"""The export as a ZIP: the JSON document, a page to read, a CSV file for each kind of record, and photos."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from customers.models import Customer
from privacy.export import document, page
from privacy.export.collecting import Row
from sessions_app import photos

# What a spreadsheet would run as a formula, round to fifteen digits, or strip of its leading zero.
_MISREAD = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]|(?:[0-9]{12,}|0[0-9]+)\Z")


def download(customer: Customer, guests: Sequence[Customer] = (), *, through_staff: bool) -> HttpResponse:
    content = build(customer, guests, through_staff=through_staff)
    disposition = content_disposition_header(True, f"my-data-{timezone.localdate()}.zip") or ""
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return HttpResponse(content, content_type="application/zip", headers=headers)


def build(customer: Customer, guests: Sequence[Customer], *, through_staff: bool) -> bytes:
    everything = document.build(customer, guests, through_staff=through_staff)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("index.html", page.render(everything, document.language_of(customer)))
        archive.writestr("data.json", _json(everything, indent=2))
        for label, rows in everything["data"].items():
            if rows:
                archive.writestr(f"csv/{label}.csv", to_csv(rows))
        for person in (customer, *guests):
            for name, content in photos.files(person):
                archive.writestr(name, content, zipfile.ZIP_STORED)
    return buffer.getvalue()


def to_csv(rows: list[Row]) -> bytes:
    """With a byte order mark, without which Excel garbles Chinese."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(rows[0])
    writer.writerows(map(_cell, row.values()) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list):
        return _json(value)
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return f"'{value}" if isinstance(value, str) and _MISREAD.match(value) else value


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=indent)
