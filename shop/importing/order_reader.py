"""Turn the rows of one order into a record."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import ROUND_DOWN, Decimal
from functools import cached_property, partial

from django.utils.translation import gettext as _

from shop import orders
from shop.importing import amounts, cells, dates
from shop.importing.cells import Cell, key
from shop.importing.documents import Shape
from shop.importing.layouts import Fields, Layouts
from shop.importing.problems import BadValue, quoted
from shop.importing.reading import Reader, Rows, Staged, read_pairs, values_of
from shop.records import MAX_ITEMS, Item, OrderRecord, buyer_id, order_number

NAME_PARTS = ("customer_name", "customer_surname")
LAYOUTS = Layouts("order_layouts.toml")
STATUSES = {key(word): status for status, words in LAYOUTS.data["statuses"].items() for word in words}
ADDRESS_PARTS = ("address", "address_2", "city", "region", "postcode", "country")
# When the parts of a split order differ, the order takes the first of these that any part has.
PRECEDENCE = ("shipped", "pending", "delivered", "refunded", "cancelled", "draft")


class OrderReader(Reader):
    NOUN = "orders"
    LAYOUTS = LAYOUTS
    SHAPE = Shape(("orders", "results", "data"), "order", ("items", "line_items"))
    REQUIRED = ("id", "placed_at", "total")
    ANCHORS = {"placed_at"}
    MOST_ROWS = MAX_ITEMS
    unowned = 0

    @cached_property
    def statuses(self) -> dict[str, str]:
        return STATUSES | self.layout.statuses | self.options.statuses

    def review_columns(self) -> None:
        used, note = self.columns.used, self.report.note
        if "customer_id" not in used:
            note(_("No column names the buyer, so new orders belong to no customer."))
        if "item_name" not in used:
            note(_("No column names the items, so customers can only find these orders by number or date."))
        if self.layout.id == "taobao" and "status" not in used and "" not in self.options.statuses:
            note(_("There is no status column: orders not refunded count as pending, unless you say (--status)."))

    def group_key(self, fields: Fields) -> str:
        return number_of(fields["id"][1])

    def store(self, records: Iterable[OrderRecord]) -> Counter[str]:
        return orders.upsert(records)

    def read(self, entries: Sequence[Staged]) -> OrderRecord | None:
        """Overlapping exports repeat an order's rows. So do two equal items, but then the total covers both."""
        once = _without_repeats(list(entries))
        record = self._record(self._rows(once))
        if record is None:
            self.report.note(_("Drafts were left out."))
            return None
        if not record.customer_id and "customer_id" in self.columns.used:
            self.unowned += 1
        if len(once) == len(entries):
            return record
        goods = sum(item.quantity * (item.price or 0) for item in record.items)
        if len(record.items) == 1 and 0 < goods * len(entries) <= record.total:
            return self._record(self._rows(entries))
        self.report.note(_("Some orders are in the file more than once; each was counted once."))
        return record

    def closing_notes(self) -> None:
        if self.unowned:
            counts = {"count": self.unowned, "all": self.report.valid}
            self.report.note(
                _(
                    "%(count)s of %(all)s orders will belong to no customer, because their %(column)s is empty, "
                    "starred out or a guest's placeholder. No signed-in customer will see them."
                )
                % (counts | {"column": quoted(self.columns.used["customer_id"])})
            )

    def _record(self, rows: Rows) -> OrderRecord | None:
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
            delivered_at=max(values_of(rows, "delivered_at", self._moment), default=None),
            currency=self._currency(rows, "total", lambda: self.layout.currency),
            total=sum(map(self._total, parts), Decimal()),
            carrier=", ".join(values_of(rows, "carrier", partial(cells.read_text, longest=100)))[:100],
            tracking_number=_join_within(values_of(rows, "tracking_number", _tracking_number), 200),
            address=", ".join(filter(None, (self._one(rows, name, _address_part) for name in ADDRESS_PARTS))),
            email=next(iter(values_of(rows, "email", str)), ""),
            phone=next(iter(values_of(rows, "phone", partial(cells.read_id, longest=100))), ""),
            items=self._items(rows),
            customer_name=" ".join(name for part in NAME_PARTS for name in values_of(rows, part, _name)[:1])[
                :200
            ].strip(),
            estimated_delivery=max(values_of(rows, "estimated_delivery", self._day), default=None),
            repaid=self._one(rows, "repaid", self._money),
            remote_id=self._one(rows, "remote_id", partial(cells.read_id, longest=64)) or "",
            remote_modified_at=self._one(rows, "modified_at", self._utc_moment),
        )

    def _number(self, cell: Cell) -> str:
        number = number_of(cell)
        if cells.GROUPED.fullmatch(number) or (cells.looks_rounded(number) and not self.conventions.long_ids_intact):
            raise cells.damaged_id(cell)
        return number

    def _utc_moment(self, cell: Cell) -> datetime:
        return dates.read_moment(cell, self.conventions.date_orders, UTC)

    def _day(self, cell: Cell) -> date:
        return self._moment(cell).astimezone(self.zone).date()

    def _money(self, cell: Cell) -> Decimal:
        """A WooCommerce shop can show three decimals. Rounding down never repays more than was paid."""
        if self.layout.id != "woocommerce":
            return super()._money(cell)
        exact = round(amounts.read_amount(cell, self.conventions.decimal_marks), 6)
        if (rounded := exact.quantize(amounts.CENT, ROUND_DOWN)) != exact:
            self.report.note(_("Totals with more than two decimals were rounded down."))
        return rounded

    def _placed(self, rows: Rows) -> Callable[[Cell], datetime]:
        column = next((fields["placed_at"][0] for _row, fields in rows if "placed_at" in fields), "")
        return self._utc_moment if key(column).endswith(("gmt", "utc")) else self._moment

    def _total(self, rows: Rows) -> Decimal:
        """Taobao shows nothing as paid before payment and after a refund."""
        return self._required(rows, "total", self._money) or self._one(rows, "amount_due", self._money) or Decimal()

    def _status(self, rows: Rows) -> str:
        payment = self._one(rows, "payment_status", lambda cell: key(str(cell)))
        if payment == "refunded":
            return "refunded"
        if payment == "voided" or values_of(rows, "cancelled_at", self._moment):
            return "cancelled"
        status = self._one(rows, "status", self._status_word)
        if self._fully_refunded(rows):
            return "refunded"
        # Shopify leaves the fulfilment status empty until something ships; some Tmall reports have no status at all.
        unsaid = self.layout.id == "shopify" or (self.layout.id == "taobao" and "status" not in self.columns.used)
        if status := status or self.statuses.get("") or ("pending" if unsaid else ""):
            return status
        raise self._problem(rows, "status", _("The status is not given. Say which it is (--status)."))

    def _fully_refunded(self, rows: Rows) -> bool:
        refunded = self._one(rows, "refunded", lambda cell: 0 if cell == "无退款申请" else self._money(cell))
        if not refunded:
            return False
        paid, due = self._total(rows), self._one(rows, "amount_due", self._money)
        # Some reports give what is paid less the refund, so that the two are equal when half has come back.
        return bool(paid) and (refunded >= (due or paid) or refunded == paid != (due or paid) - refunded)

    def _status_word(self, cell: Cell) -> str:
        word = key(str(cell))
        if word and (status := self.statuses.get(word) or self.statuses.get(word.removeprefix("wc"))):
            return status
        raise BadValue(_("%s is not a known status. Say what it means (--status WORD=shipped).") % quoted(cell))

    def _items(self, rows: Rows) -> tuple[Item, ...]:
        lines = [item for row in rows if (item := self._item([row]))]
        bought = [item for item in lines if (item.price or 0) >= 0]  # A negative line is a discount.
        subtotal = self._one(rows, "subtotal", self._money)
        if len(bought) < len(lines):
            subtotal = max(sum(map(_value, lines), Decimal()), Decimal())
        goods = sum(map(_value, bought))
        if subtotal is not None and subtotal < goods:
            bought = [replace(item, paid=_value(item) * subtotal / goods) for item in bought]
        return tuple(replace(item, paid=None) if _is_list_price(item) else item for item in bought)

    def _item(self, rows: Rows) -> Item | None:
        name = self._one(rows, "item_name", partial(cells.read_text, longest=500))
        if name is None:
            return None
        marks, is_woocommerce = self.conventions.decimal_marks, self.layout.id == "woocommerce"
        amount = partial(amounts.read_signed if is_woocommerce else amounts.read_amount, marks=marks)

        def count(cell: Cell) -> Decimal:
            return Decimal(amounts.read_amount(cell, marks) if is_woocommerce else amounts.read_quantity(cell, marks))

        quantity = self._required(rows, "item_quantity", count) if "item_quantity" in self.columns.used else Decimal(1)
        price, options = self._one(rows, "item_price", amount), self._one(rows, "item_options", read_pairs) or {}
        if quantity != int(quantity):  # Such as 1.5 metres of cloth, which is one piece.
            price, options = price and price * quantity, options | {"quantity": f"{quantity.normalize():f}"}
            quantity = Decimal(1)
        paid = self._one(rows, "item_total", amount)
        if paid is not None:
            paid += self._one(rows, "item_tax", amount) or 0
        elif "part_id" in rows[0][1]:
            paid = self._total(rows)
        elif price is not None and (discount := self._one(rows, "item_discount", amount)):
            paid = max(price * quantity - discount, Decimal())
        return Item(
            name=html.unescape(name) if is_woocommerce else name,
            quantity=int(quantity),
            price=price,
            options=options,
            sku=self._one(rows, "item_sku", partial(cells.read_id, longest=255)) or "",
            paid=paid,
            remote_id=self._one(rows, "item_id", str) or "",
        )


def _value(item: Item) -> Decimal:
    return item.quantity * (item.price or Decimal()) if item.paid is None else item.paid


def _is_list_price(item: Item) -> bool:
    return item.price is not None and round(_value(item), 2) == item.quantity * round(item.price, 2)


def _name(cell: Cell) -> str:
    """Exports star out names, as in 李**."""
    return "" if "*" in str(cell) else str(cell)


def number_of(cell: Cell) -> str:
    return order_number(cells.read_id(cell, 64))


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


def _without_repeats(group: list[Staged]) -> list[Staged]:
    content = [(entry.lines, entry.fault) for entry in group]
    for size in range(1, len(group) // 2 + 1):
        if content[size] == content[0] and content[:size] * (len(group) // size) == content:
            return group[:size]
    return group
