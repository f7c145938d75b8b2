"""Dates and times in any common spelling. Day-or-month-first is never guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from dateutil import parser
from django.utils.translation import gettext as _

from shop.importing.cells import Cell
from shop.importing.problems import BadValue, quoted
from shop.records import YEARS

DATE_ORDERS = ("dmy", "mdy", "ymd")
ALL_NUMBERS = re.compile(r"(?:[A-Za-z]{3,9},? )??(\d{1,4})([-/. ]) ?(\d{1,2})\2 ?(\d{1,4})(?![\d:])\.?(.*)")
CHINESE_DATE = re.compile(r"(\d{2}|\d{4}) ?年 ?(\d{1,2}) ?月 ?(\d{1,2}) ?[日号]? ?(?:(?:星期|周)[一二三四五六日天])?")
CHINESE_HALF = re.compile(r"(上午|早上|凌晨|中午|下午|晚上) ?([\d:]+)")
EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
# CST, IST and BST are missing because each names several zones.
ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONE_HOURS |= {"CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9, "AEST": 10, "AEDT": 11}
# A date parsed over two defaults comes out the same only if it gave its own day, month and year.
DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001


def date_orders(cell: Cell) -> set[str]:
    """The orders of day, month and year under which this cell is a date. 25/03/2026 settles it for a whole file."""
    found = ALL_NUMBERS.fullmatch(_plain(cell)) if isinstance(cell, str) and not cell[:4].isdecimal() else None
    return set(_readings(found)) if found else set()


def read_moment(cell: Cell, orders: set[str], zone: tzinfo) -> datetime:
    """`zone` is for times that name none."""
    try:
        moment = cell if isinstance(cell, datetime) else _parse(_plain(str(cell)), orders)
        if moment.year in YEARS:
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, ArithmeticError):
        pass
    raise BadValue(_("%s is not a date that can be read. Write it like 2026-03-25 14:30.") % quoted(cell))


def _plain(text: str) -> str:
    text = text[:100]
    if not text.isascii():
        text = re.sub("[‐‑–−]", "-", unicodedata.normalize("NFKC", text))
        text = CHINESE_DATE.sub(lambda m: f"{('20' + m[1])[-4:]}-{m[2]}-{m[3]} ", text)
        text = re.sub(r"(\d+)[时点](?:(\d+)分?)?(?:(\d+)秒)?", lambda m: ":".join(m.groups("00")), text)
        text = CHINESE_HALF.sub(_twelve_hour, text)
    # dateutil reads GMT+8 the POSIX way, as eight hours behind.
    return re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|\([A-Za-z ]{6,}\)$", "", text).strip()


def _twelve_hour(found: re.Match[str]) -> str:
    morning = found[1] in ("上午", "早上", "凌晨") or (found[1] == "中午" and found[2].startswith("11"))
    return f" {found[2]} {'AM' if morning else 'PM'}"


def _parse(text: str, orders: set[str]) -> datetime:
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        return EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"1\d{9}(?:\d{3}|\.\d+)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if re.match(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:|$)", text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if found := ALL_NUMBERS.fullmatch(text):
        text = f"{_one_date(found, orders)} {found[5].lstrip('T,_ ')}"
    elif not re.search(r"[A-Za-z]{3}|^(?:19|20)\d{6}", text):
        raise ValueError(text)
    first, second = (parser.parse(text, default=default, tzinfos=_zone) for default in DEFAULTS)
    if first != second:
        raise ValueError(text)
    return first


def _one_date(found: re.Match[str], orders: set[str]) -> date:
    readings = _readings(found)
    if not readings:
        raise ValueError(found[0])
    dates = {day for order, day in readings.items() if order in orders or len(found[1]) == 4}
    if len(dates) > 1:
        raise BadValue(
            _("%(value)s could be %(dates)s. Say in which order the file writes dates (--date-order).")
            % {"value": quoted(found[0]), "dates": " / ".join(map(str, sorted(dates)))}
        )
    if not dates:
        raise BadValue(_("%s is not in the date order that was given. Correct the cell.") % quoted(found[0]))
    return dates.pop()


def _readings(found: re.Match[str]) -> dict[str, date]:
    readings = {}
    for order in DATE_ORDERS:
        parts = dict(zip(order, (found[1], found[3], found[4]), strict=True))
        if len(parts["y"]) in (2, 4) and len(parts["d"]) <= 2 and len(parts["m"]) <= 2:
            with suppress(ValueError):
                readings[order] = date(int(("20" + parts["y"])[-4:]), int(parts["m"]), int(parts["d"]))
    return readings


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None:
        return None
    if name not in ZONE_HOURS:
        raise BadValue(_("The time zone %s is ambiguous or unknown. Write an offset such as +08:00.") % quoted(name))
    return timezone(timedelta(hours=ZONE_HOURS[name]))
