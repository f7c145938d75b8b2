"""What the person importing can say about a file. The command and the admin take the same words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from shop.importing.cells import key
from shop.importing.problems import Unreadable, quoted
from shop.models import Order


@dataclass(frozen=True)
class Options:
    columns: dict[str, str] = field(default_factory=dict)
    statuses: dict[str, str] = field(default_factory=dict)
    currency: str = ""
    date_order: str = ""
    decimal: str = ""
    encoding: str = ""
    time_zone: ZoneInfo | None = None
    skip_invalid: bool = False
    dry_run: bool = False


def read_statuses(pairs: Iterable[str]) -> dict[str, str]:
    """From "word=status" pairs. A bare status is for rows that have none."""
    statuses = {}
    for pair in filter(str.strip, pairs):
        word, _equals, status = pair.rpartition("=")
        if key(status) not in Order.Status.values:
            raise Unreadable(
                _("%(value)s is not a status. Use one of: %(statuses)s.")
                % {"value": quoted(status), "statuses": ", ".join(Order.Status.values)}
            )
        statuses[key(word)] = key(status)
    return statuses


def read_currency(code: str) -> str:
    if code and not re.fullmatch("[A-Za-z]{3}", code):
        raise Unreadable(_("%s is not a currency code such as USD or CNY.") % quoted(code))
    return code.upper()


def read_time_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        raise Unreadable(_("%s is not a time zone such as Asia/Shanghai.") % quoted(name)) from None
