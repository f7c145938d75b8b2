"""Some of an order's items."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """`quantity` of the item at `index` in `Order.items`."""

    index: int
    quantity: int
