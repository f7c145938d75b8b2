"""All that a turn knows before it reads its message. What few turns need is read on first use."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from customers.models import Customer
from language.data import fold
from memory import facts, promises, visits
from memory.facts import Fact
from sessions_app.cache import Said
from sessions_app.models import Message, Session
from sessions_app.state import State
from shop.models import Order, ShopRules, Ticket
from shop.orders import readable_by

RECENT_ORDERS = 25
RECENT_TICKETS = 30
NUMBER = re.compile(r"[a-z0-9][a-z0-9_-]{2,63}")


@dataclass(frozen=True)
class View:
    customer: Customer
    session: Session
    state: State
    now: datetime
    messages: tuple[Message, ...] = ()  # the one to answer last, after any earlier fragments of its burst
    history: tuple[Said, ...] = ()  # the recent messages before those
    crossed: bool = False  # it was sent before our last reply was stored, so it cannot be consent to that reply
    orders: dict[str, Order] = field(default_factory=dict)  # the only way in which the assistant reaches an order

    @property
    def message(self) -> Message:
        return self.messages[-1]

    @property
    def text(self) -> str:
        """Masked. Only a reader looks at it."""
        return "\n".join(message.text for message in self.messages)

    @property
    def said_before(self) -> list[str]:
        return [said.text for said in self.history if said.role == Message.Role.CUSTOMER]

    @cached_property
    def facts(self) -> list[Fact]:
        return facts.current(self.customer, self.session)

    @cached_property
    def tickets(self) -> list[Ticket]:
        """Newest first."""
        return list(Ticket.objects.filter(customer=self.customer).select_related("order")[:RECENT_TICKETS])

    @property
    def open_tickets(self) -> list[Ticket]:
        """Those that the customer asked for."""
        return [each for each in self.tickets if each.status == Ticket.Status.OPEN and each.kind != Ticket.Kind.PROMISE]

    @cached_property
    def rules(self) -> ShopRules:
        return ShopRules.current()

    @cached_property
    def visits(self) -> list[visits.Visit]:
        """Earlier ones, newest first."""
        return visits.recent(self.customer, before=self.session)

    @cached_property
    def promises(self) -> list[promises.Promise]:
        return promises.of(self.customer)

    @cached_property
    def older_orders(self) -> dict[str, Order]:
        """For words that fit none of the recent orders."""
        if len(self.orders) < RECENT_ORDERS:
            return {}
        return {order.number: order for order in readable_by(self.customer).exclude(number__in=self.orders)}

    def order(self, number: str | None) -> Order | None:
        """One of this customer's, however old."""
        if not number or number in self.orders:
            return self.orders.get(number or "")
        return readable_by(self.customer).filter(number=number).first()

    def fact(self, key: str) -> Fact | None:
        return next((each for each in self.facts if each.key == key), None)


def orders_for(customer: Customer, state: State, text: str = "") -> dict[str, Order]:
    """Newest first: the recent orders, and any older one that the state or the text has the number of."""
    theirs = readable_by(customer)
    orders = list(theirs[:RECENT_ORDERS])
    if len(orders) == RECENT_ORDERS:
        written = [each for each in NUMBER.findall(fold(text)) if not each.isalpha()][:20]
        known = [*state.candidates, *state.listed, state.order_id, *(request.order_id for request in state.waiting)]
        numbers = {*written, *map(str.upper, written), *filter(None, known)} - {order.number for order in orders}
        orders += theirs.filter(number__in=numbers) if numbers else []
    return {order.number: order for order in orders}
