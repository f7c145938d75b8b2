"""An order as it comes from outside: the API, a file or a back end."""

import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

MAX_ITEMS = 1000
YEARS = range(1990, 2101)
NOBODY = frozenset(["0", "guest", "anonymous", "unknown", "游客", "访客", "匿名", "匿名用户"])


@dataclass(frozen=True)
class Item:
    name: str
    quantity: int = 1
    price: Decimal | None = None
    options: dict[str, str] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        price = None if self.price is None else f"{self.price:.2f}"
        return {"name": self.name, "quantity": self.quantity, "price": price, "options": self.options}


@dataclass(frozen=True)
class OrderRecord:
    """A field left empty means "not said": what is already stored is kept."""

    number: str
    status: str
    placed_at: datetime
    currency: str
    total: Decimal
    customer_id: str = ""
    delivered_at: datetime | None = None
    carrier: str = ""
    tracking_number: str = ""
    address: str = field(default="", repr=False)
    email: str = field(default="", repr=False)
    phone: str = field(default="", repr=False)
    items: tuple[Item, ...] = ()
    remote_id: str = ""
    remote_modified_at: datetime | None = None


def order_number(text: str) -> str:
    """An order's id as it is stored: half-width, without the leading #."""
    return unicodedata.normalize("NFKC", text).strip().lstrip("# ")


def buyer_id(text: str) -> str:
    """Empty for the placeholders that shops write for a guest, and for starred-out names that many buyers share."""
    return "" if text.casefold() in NOBODY or "**" in text else text
