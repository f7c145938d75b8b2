"""Some of an order's items, and what was paid for them. Nothing here reads the database."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shop.models import Order, Ticket

CENT = Decimal("0.01")
Item = dict[str, Any]


@dataclass(frozen=True)
class Line:
    """`quantity` of the item at `index` in `Order.items`."""

    index: int
    quantity: int


Lines = tuple[Line, ...]


def everything(order: "Order") -> Lines:
    return tuple(Line(index, item["quantity"]) for index, item in enumerate(order.items) if item["quantity"])


def count(lines: Iterable[Line]) -> Counter[int]:
    """Quantities by index, which can be added, subtracted and intersected."""
    units: Counter[int] = Counter()
    for line in lines:
        units[line.index] += line.quantity
    return +units


def lines_of(units: Counter[int]) -> Lines:
    return tuple(Line(index, quantity) for index, quantity in sorted(units.items()))


def of_ticket(ticket: "Ticket") -> Lines:
    return tuple(Line(item["index"], item["quantity"]) for item in ticket.items)


def on_tickets(order: "Order", tickets: Iterable["Ticket"]) -> Counter[int]:
    """The units that these tickets name. A remedy that names none is for the whole order."""
    lines: list[Line] = []
    for ticket in tickets:
        lines += of_ticket(ticket) or (everything(order) if ticket.kind in ticket.REMEDIES else ())
    return count(lines)


def for_ticket(order: "Order", lines: Iterable[Line]) -> list[Item]:
    return [{"index": line.index, "name": order.items[line.index]["name"], "quantity": line.quantity} for line in lines]


def share(order: "Order", units: Counter[int]) -> Decimal | None:
    """The items' price, less their part of any discount on the order. Shipping is no item's."""
    prices = {line.index: _unit_price(order.items[line.index]) for line in everything(order)}
    known = {index: price for index, price in prices.items() if price is not None}
    if not known.keys() >= units.keys():
        return None
    goods = sum(price * order.items[index]["quantity"] for index, price in known.items())
    value = sum((known[index] * quantity for index, quantity in units.items()), Decimal())
    return cents(value * order.total / goods if goods > order.total else value)


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP)


def in_place(stored: list[Item], arriving: list[Item], *, keep_gaps: bool) -> list[Item]:
    """The arriving items, each in the place that it already has, and new ones after them.

    With `keep_gaps`, an item that the shop has dropped keeps its place, with a quantity of 0.
    """
    placed: dict[int, Item] = {}
    for likeness in _LIKENESSES:
        free: dict[object, list[int]] = {}
        for index, item in enumerate(stored):
            if index not in placed and (mark := likeness(item)):
                free.setdefault(mark, []).append(index)
        unplaced = []
        for item in arriving:
            if places := free.get(likeness(item)):
                placed[places.pop(0)] = item
            else:
                unplaced.append(item)
        arriving = unplaced
    kept = [
        placed.get(index, item | {"quantity": 0}) for index, item in enumerate(stored) if keep_gaps or index in placed
    ]
    return kept + arriving


def _unit_price(item: Item) -> Decimal | None:
    if item.get("paid"):
        return Decimal(item["paid"]) / item["quantity"]
    return None if item.get("price") is None else Decimal(item["price"])


def _named(item: Item) -> tuple[object, ...]:
    return item["name"], tuple(sorted(item.get("options", {}).items()))


# What makes two lines the same line, surest first. The last finds a product that was renamed.
_LIKENESSES: tuple[Callable[[Item], object], ...] = (
    lambda item: (item.get("sku"), _named(item), item.get("price"), item["quantity"]),
    lambda item: (item.get("sku"), _named(item)),
    lambda item: item.get("sku"),
    _named,
    lambda item: item["name"],
    lambda item: not item.get("sku") and item.get("price") and (item["price"], item["quantity"]),
)
