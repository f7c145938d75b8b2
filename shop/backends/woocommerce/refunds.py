"""Spread a refund over an order's lines. A refund that names no lines leaves the tax in the shop's books."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from typing import Any

from shop.backends.woocommerce.documents import Lines, RemoteLine, RemoteOrder

NET = None


@dataclass
class Part:
    """What is still to be refunded of a line. `money` is by the id of the tax rate, and the price itself under NET."""

    id: int
    quantity: Decimal
    money: dict[int | None, Decimal]

    @property
    def gross(self) -> Decimal:
        return sum(self.money.values(), Decimal())

    def of(self, quantity: Decimal) -> "Part":
        return Part(self.id, quantity, {rate: value * quantity / self.quantity for rate, value in self.money.items()})


def unrefunded(order: RemoteOrder, earlier: Iterable[Lines]) -> dict[int, Part]:
    parts = {line.id: Part(line.id, line.quantity, _money(line)) for line in order.line_items + order.charges}
    for line in (line for refund in earlier for line in refund.line_items + refund.charges):
        named = next((str(meta.value) for meta in line.meta_data if meta.key == "_refunded_item_id"), "")
        if named.isdecimal() and (part := parts.get(int(named))):
            part.quantity -= abs(line.quantity)
            for rate, value in _money(line).items():
                part.money[rate] = part.money.get(rate, Decimal()) - abs(value)
    return parts


def line_items(amount: Decimal, goods: list[Part], charges: list[Part], smallest: Decimal) -> list[dict[str, Any]]:
    """The goods take what they can of `amount`, and shipping and fees the rest. The lines never come to more."""
    lines: list[dict[str, Any]] = []
    for parts in (goods, charges):
        parts = [part for part in parts if part.gross > 0 or (part.gross == 0 and part.quantity > 0)]
        gross = sum(part.gross for part in parts)
        taken = min(amount, Decimal(gross).quantize(smallest))
        exact = {(part.id, rate): value * taken / (gross or 1) for part in parts for rate, value in part.money.items()}
        shares = _rounded(exact, taken, smallest)
        lines += [_line(part, shares) for part in parts if taken or part.quantity]
        amount -= taken
    return lines


def _rounded(exact: Mapping[Any, Decimal], total: Decimal, smallest: Decimal) -> dict[Any, Decimal]:
    """Rounded so that they still add up: the largest remainders get the odd cents."""
    shares = {name: value.quantize(smallest, ROUND_DOWN) for name, value in exact.items()}
    odd = int((total - sum(shares.values())) / smallest)
    for name in sorted(exact, key=lambda name: shares[name] - exact[name])[: max(odd, 0)]:
        shares[name] += smallest
    return shares


def _line(part: Part, shares: Mapping[Any, Decimal]) -> dict[str, Any]:
    taxes = [{"id": rate, "refund_total": float(shares[part.id, rate])} for rate in part.money if rate is not NET]
    quantity = int(part.quantity) if part.quantity == int(part.quantity) else float(part.quantity)
    return {"id": part.id, "quantity": quantity, "refund_total": float(shares[part.id, NET]), "refund_tax": taxes}


def _money(line: RemoteLine) -> dict[int | None, Decimal]:
    return {NET: line.total, **{tax.id: tax.total for tax in line.taxes if tax.total}}
