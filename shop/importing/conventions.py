"""How a file writes dates and numbers, as far as its own unambiguous values prove it."""

from dataclasses import dataclass, field

from shop.importing import amounts, dates
from shop.importing.cells import EXCEL_DIGITS, looks_rounded
from shop.importing.import_options import Options
from shop.importing.layouts import Fields

DATES = ("placed_at", "delivered_at", "estimated_delivery", "sale_from", "sale_until")
AMOUNTS = ("total", "amount_due", "item_price", "price", "sale_price")


@dataclass
class Conventions:
    options: Options
    long_ids_intact: bool = False
    _date_orders: set[str] = field(default_factory=lambda: set(dates.DATE_ORDERS))
    _decimal_marks: set[str] = field(default_factory=lambda: {".", ","})

    def observe(self, fields: Fields) -> None:
        for name, (_, cell) in fields.items():
            if name in DATES:
                self._date_orders &= dates.date_orders(cell) or self._date_orders
            elif name in AMOUNTS:
                self._decimal_marks &= amounts.decimal_marks(cell) or self._decimal_marks
            elif name == "id" and len(str(cell)) > EXCEL_DIGITS + 2 and not looks_rounded(str(cell)):
                self.long_ids_intact = True

    @property
    def date_orders(self) -> set[str]:
        """A file that contradicts itself proves nothing."""
        return {self.options.date_order} if self.options.date_order else self._date_orders or set(dates.DATE_ORDERS)

    @property
    def decimal_marks(self) -> set[str]:
        return {self.options.decimal} if self.options.decimal else self._decimal_marks
