"""Turn the rows of one order into a record, or say which cell is wrong."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import TypeVar
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext as _

from shop.importing import amounts, cells, moments
from shop.importing.cells import Cell, key
from shop.importing.conventions import Conventions
from shop.importing.layouts import STATUSES, Columns, Fields
from shop.importing.problems import BadValue, Problem, quoted
from shop.records import MAX_ITEMS, Item, OrderRecord, buyer_id, order_number

T = TypeVar("T")
ADDRESS_PARTS = ("address", "address_2", "city", "region", "postcode", "country")
# When the parts of a split order differ, the order takes the first of these that any part has.
PRECEDENCE = ("shipped", "pending", "delivered", "refunded", "cancelled", "draft")


@dataclass(frozen=True)
class Staged:
    """An entry's mapped cells, a set of fields for each of its lines."""

    row: int
    lines: list[Fields]
    fault: str = ""


Rows = Sequence[tuple[int, Fields]]


class OrderReader:
    def __init__(self, columns: Columns, conventions: Conventions) -> None:
        self.columns, self.layout = columns, columns.layout
        self.conventions, self.options = conventions, conventions.options
        self.statuses = STATUSES | self.layout.statuses | self.options.statuses
        usual_zone = ZoneInfo(self.layout.time_zone) if self.layout.time_zone else timezone.get_default_timezone()
        self.zone = self.options.time_zone or usual_zone

    def read(self, entries: Sequence[Staged]) -> OrderRecord | None:
        """None for a draft. Raises `Problem`."""
        rows = [(entry.row, fields) for entry in entries for fields in entry.lines]
        if faulty := next((entry for entry in entries if entry.fault), None):
            raise Problem(faulty.row, "", faulty.fault)
        if len(rows) > MAX_ITEMS:
            raise Problem(rows[0][0], "", _("This order has more than %s items. Check the id column.") % MAX_ITEMS)
        number = self._required(rows, "id", self._number)
        parts = _parts(rows)
        status = min((self._status(part) for part in parts), key=PRECEDENCE.index)
        if status == "draft":
            return None
        return OrderRecord(
            number=number,
            status=status,
            customer_id=self._one(rows, "customer_id", _buyer) or "",
            placed_at=min(self._required(part, "placed_at", self._placed(part)) for part in parts),
            delivered_at=max(_all(rows, "delivered_at", self._moment), default=None),
            currency=self._currency(rows),
            total=sum(map(self._total, parts), Decimal()),
            carrier=", ".join(_all(rows, "carrier", partial(cells.read_text, longest=100)))[:100],
            tracking_number=_join_within(_all(rows, "tracking_number", _tracking_number), 200),
            address=", ".join(filter(None, (self._one(rows, name, _address_part) for name in ADDRESS_PARTS))),
            email=next(iter(_all(rows, "email", str)), ""),
            phone=next(iter(_all(rows, "phone", partial(cells.read_id, longest=100))), ""),
            items=tuple(item for row in rows if (item := self._item([row]))),
            remote_id=self._one(rows, "remote_id", partial(cells.read_id, longest=64)) or "",
            remote_modified_at=self._one(rows, "modified_at", self._utc_moment),
        )

    def _one(self, rows: Rows, name: str, read: Callable[[Cell], T]) -> T | None:
        """A value that any row of the order may give, and on which they must agree."""
        values = _all(rows, name, read)
        if len(values) > 1:
            row = next(row for row in rows if _all([row], name, read) == values[1:2])
            message = _("This differs from row %s of the same order. Make them agree, or map another column.")
            raise Problem(row[0], row[1][name][0], message % next(n for n, fields in rows if name in fields))
        return values[0] if values else None

    def _required(self, rows: Rows, name: str, read: Callable[[Cell], T]) -> T:
        value = self._one(rows, name, read)
        if value is None or value == "":
            raise self._problem(rows, name, _("This is empty. Fill it in, or delete the row."))
        return value

    def _problem(self, rows: Rows, name: str, message: str) -> Problem:
        return Problem(rows[0][0], self.columns.used.get(name, ""), message)

    def _number(self, cell: Cell) -> str:
        number = number_of(cell)
        if cells.GROUPED.fullmatch(number) or (cells.looks_rounded(number) and not self.conventions.long_ids_intact):
            raise cells.damaged_id(cell)
        return number

    def _moment(self, cell: Cell) -> datetime:
        return moments.read_moment(cell, self.conventions.date_orders, self.zone)

    def _utc_moment(self, cell: Cell) -> datetime:
        return moments.read_moment(cell, self.conventions.date_orders, UTC)

    def _placed(self, rows: Rows) -> Callable[[Cell], datetime]:
        column = next((fields["placed_at"][0] for _row, fields in rows if "placed_at" in fields), "")
        return self._utc_moment if key(column).endswith(("gmt", "utc")) else self._moment

    def _money(self, cell: Cell) -> Decimal:
        return amounts.read_total(cell, self.conventions.decimal_marks)

    def _total(self, rows: Rows) -> Decimal:
        """Taobao shows nothing as paid before payment and after a refund."""
        return self._required(rows, "total", self._money) or self._one(rows, "amount_due", self._money) or Decimal()

    def _currency(self, rows: Rows) -> str:
        currency = (
            self._one(rows, "currency", partial(_currency_code, fallback=self.options.currency))
            or next(filter(None, _all(rows, "total", amounts.currency_of)), "")
            or self.options.currency
            or self.layout.currency
        )
        if not currency:
            raise self._problem(rows, "currency", _("The currency is not given. Say which it is (--currency)."))
        return currency

    def _status(self, rows: Rows) -> str:
        payment = self._one(rows, "payment_status", lambda cell: key(str(cell)))
        if payment == "refunded":
            return "refunded"
        if payment == "voided" or _all(rows, "cancelled_at", self._moment):
            return "cancelled"
        status = self._one(rows, "status", self._status_word)
        if status in (None, "cancelled") and self._fully_refunded(rows):
            return "refunded"
        # Shopify leaves the fulfilment status empty until something ships; some Tmall reports have no status at all.
        unsaid = self.layout.id == "shopify" or (self.layout.id == "taobao" and "status" not in self.columns.used)
        if status := status or self.statuses.get("") or ("pending" if unsaid else ""):
            return status
        raise self._problem(rows, "status", _("The status is not given. Say which it is (--status)."))

    def _fully_refunded(self, rows: Rows) -> bool:
        refunded = self._one(rows, "refunded", lambda cell: 0 if cell == "无退款申请" else self._money(cell))
        due = self._one(rows, "amount_due", self._money) or self._total(rows) if refunded else None
        return bool(refunded and due and refunded >= due)

    def _status_word(self, cell: Cell) -> str:
        word = key(str(cell))
        if word and (status := self.statuses.get(word) or self.statuses.get(word.removeprefix("wc"))):
            return status
        raise BadValue(_("%s is not a known status. Say what it means (--status WORD=shipped).") % quoted(cell))

    def _item(self, rows: Rows) -> Item | None:
        marks = self.conventions.decimal_marks
        name = self._one(rows, "item_name", partial(cells.read_text, longest=500))
        if name is None:
            return None
        quantity = partial(amounts.read_quantity, marks=marks)
        return Item(
            name=html.unescape(name) if self.layout.id == "woocommerce" else name,
            quantity=self._required(rows, "item_quantity", quantity) if "item_quantity" in self.columns.used else 1,
            price=self._one(rows, "item_price", partial(amounts.read_amount, marks=marks)),
            options=self._one(rows, "item_options", _options) or {},
        )


def number_of(cell: Cell) -> str:
    return order_number(cells.read_id(cell, 64))


def _all(rows: Rows, name: str, read: Callable[[Cell], T]) -> list[T]:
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


def _parts(rows: Rows) -> list[Rows]:
    """Taobao's sub-orders each have their own amount and status. Any other order is one part."""
    return [[row] for row in rows] if "part_id" in rows[0][1] else [rows]


def _buyer(cell: Cell) -> str:
    text = cells.read_id(cell, 200)
    return buyer_id(text.lower() if "@" in text else text)


def _tracking_number(cell: Cell) -> str:
    return cells.read_id(cells.clean(re.sub(r"(?i)\bNo[:：]", "", str(cell))), 200)


def _join_within(values: list[str], longest: int) -> str:
    joined = ", ".join(filter(None, values))
    return joined if len(joined) <= longest else joined[: longest + 2].rpartition(", ")[0]


def _address_part(cell: Cell) -> str:
    return cells.read_text(cell, 1000)


def _currency_code(cell: Cell, fallback: str) -> str:
    if code := amounts.currency_of(cell) or fallback:
        return code
    raise BadValue(_("%s does not name one currency. Say which it is (--currency).") % quoted(cell))


def _options(cell: Cell) -> dict[str, str]:
    """From "size: M; colour: red". A value with no name is called "option"."""
    options: dict[str, str] = {}
    for text in filter(None, map(str.strip, re.split("[;；]", cells.read_text(cell, 5000)))):
        *name, value = re.split("[:：]", text, maxsplit=1)
        label = name[0].strip() if name else "option"
        options[label] = f"{options[label]}; {value.strip()}" if label in options else value.strip()
    return options
