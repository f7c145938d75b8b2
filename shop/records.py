"""An order or a product as it comes from outside: the API, a file or a back end."""

import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

MAX_ITEMS = 1000
MAX_EVENTS = 200
MAX_VARIANTS = 2048
MAX_PAIRS = 100
MAX_STOCK = 1_000_000_000
YEARS = range(1990, 2101)
NOBODY = frozenset(["0", "guest", "anonymous", "unknown", "游客", "访客", "匿名", "匿名用户"])


@dataclass(frozen=True)
class Item:
    name: str
    quantity: int = 1
    price: Decimal | None = None
    options: dict[str, str] = field(default_factory=dict)
    sku: str = ""
    # For the whole line, after its discounts and with its tax, where that is not `quantity` times `price`.
    paid: Decimal | None = None
    remote_id: str = field(default="", compare=False)  # not stored

    def as_json(self) -> dict[str, Any]:
        price = None if self.price is None else f"{self.price:.2f}"
        stored = {"name": self.name, "quantity": self.quantity, "price": price, "options": self.options}
        extras = {"sku": self.sku, "paid": "" if self.paid is None else f"{self.paid:.2f}"}
        return stored | {name: value for name, value in extras.items() if value}


@dataclass(frozen=True)
class Event:
    """A carrier's scan."""

    at: datetime
    text: str = field(repr=False)

    def as_json(self) -> dict[str, str]:
        return {"at": f"{self.at.astimezone(UTC):%Y-%m-%dT%H:%M:%S}Z", "text": self.text}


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
    customer_name: str = field(default="", repr=False)
    estimated_delivery: date | None = None
    events: tuple[Event, ...] = ()
    repaid: Decimal | None = None
    address_needs_staff: bool = False


@dataclass(frozen=True)
class VariantRecord:
    price: Decimal
    sku: str = ""
    options: dict[str, str] = field(default_factory=dict)
    stock: int | None = None


@dataclass(frozen=True)
class ProductRecord:
    """Its variants replace the stored ones. A description or attributes of None keep what is stored."""

    external_id: str
    name: str
    currency: str
    variants: tuple[VariantRecord, ...]
    description: str | None = None
    attributes: dict[str, str] | None = None
    published: bool = True
    remote_modified_at: datetime | None = None


def order_number(text: str) -> str:
    """An order's id as it is stored: half-width, without the leading #."""
    return unicodedata.normalize("NFKC", text).strip().lstrip("# ")


def buyer_id(text: str) -> str:
    """Empty for the placeholders that shops write for a guest, and for starred-out names that many buyers share."""
    return "" if text.casefold() in NOBODY or "**" in text else text
