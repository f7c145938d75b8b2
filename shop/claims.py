"""What an order's tickets have already claimed of its items and its money."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from shop import items
from shop.models import Order, Ticket

NOT_IN_THE_SHOPS_BOOKS = (Ticket.Fulfilment.SENDING, Ticket.Fulfilment.BY_HAND)


@dataclass(frozen=True)
class Claims:
    order: Order
    tickets: tuple[Ticket, ...]  # newest first

    @classmethod
    def on(cls, order: Order) -> "Claims":
        return cls(order, tuple(Ticket.objects.filter(order=order)))

    def without(self, tickets: Iterable[Ticket]) -> "Claims":
        left_out = set(tickets)
        return Claims(self.order, tuple(ticket for ticket in self.tickets if ticket not in left_out))

    def open(self, *kinds: str) -> list[Ticket]:
        return [ticket for ticket in self.tickets if ticket.status == Ticket.Status.OPEN and ticket.kind in kinds]

    def approved(self, *kinds: str) -> list[Ticket]:
        return [ticket for ticket in self.tickets if ticket.status == Ticket.Status.APPROVED and ticket.kind in kinds]

    def units(self, tickets: Iterable[Ticket]) -> Counter[int]:
        return items.on_tickets(self.order, tickets)

    def touching(self, units: Counter[int], tickets: Iterable[Ticket]) -> list[Ticket]:
        """Those about any of these items. With no items to go by, all of them."""
        return [ticket for ticket in tickets if not units or self.units([ticket]) & units]

    @property
    def bought(self) -> Counter[int]:
        return items.count(items.everything(self.order))

    @property
    def unrefunded(self) -> Counter[int]:
        return self.bought - self.units(self.approved("refund"))

    @property
    def unclaimed(self) -> Counter[int]:
        """Neither refunded nor waiting to be."""
        return self.unrefunded - self.units(self.open("refund"))

    @property
    def all_refunded(self) -> bool:
        return bool(self.approved("refund")) and not self.unrefunded

    @property
    def left_to_repay(self) -> Decimal:
        """The shop's own figure may or may not include what was approved here, so the larger of the two counts."""
        approved = self.approved(*Ticket.MOVE_MONEY)
        unrecorded = [ticket for ticket in approved if ticket.fulfilment in NOT_IN_THE_SHOPS_BOOKS]
        return max(self.order.total - max(_sum(approved), self.order.repaid + _sum(unrecorded)), Decimal("0.00"))

    def refund_for(self, units: Counter[int]) -> Decimal | None:
        """What these items come to. The last item brings whatever belongs to none, such as shipping."""
        if units >= self.unclaimed:
            value = self.order.total - sum(map(self._worth, self.approved("refund") + self.open("refund")))
        elif (share := items.share(self.order, units)) is not None:
            value = share
        else:
            return None
        unpromised = self.left_to_repay - _sum(self.open("refund"))
        return max(min(value - self.adjusted(units), unpromised), Decimal("0.00"))

    def adjusted(self, units: Counter[int]) -> Decimal:
        """How much of these items' price has come back as price adjustments, spread over the units that were bought."""
        total, bought = Decimal(), self.bought
        for ticket in self.approved("price_adjustment"):
            named = self.units([ticket]) & bought
            weights = {index: items.share(self.order, Counter({index: n})) or Decimal(1) for index, n in named.items()}
            for index, weight in weights.items():
                total += (ticket.amount or 0) * weight / sum(weights.values()) * units[index] / bought[index]
        return items.cents(total)

    def _worth(self, ticket: Ticket) -> Decimal:
        """Not what was approved: a deduction that staff made must not come back with the last item."""
        share = items.share(self.order, self.units([ticket]) & self.bought)
        return (ticket.asked_amount or ticket.amount or Decimal()) if share is None else share


def _sum(tickets: Iterable[Ticket]) -> Decimal:
    return sum((ticket.amount or Decimal() for ticket in tickets), Decimal())
