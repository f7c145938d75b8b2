"""What someone who takes a chat needs to know, so that the customer repeats nothing."""

from dataclasses import dataclass
from typing import Any

from chat.console import remembered
from memory import facts
from sessions_app import transitions
from sessions_app.models import Session
from sessions_app.state import State
from shop import orders
from shop.models import Order, Ticket

_NOT_A_GOAL = {"human", "answer", "smalltalk", "other", "memory"}
FEW = 5


@dataclass(frozen=True)
class Briefing:
    state: State
    goals: list[str]
    orders: list[Order]  # the one in hand, or else the latest
    tickets: list[Ticket]
    known: list[tuple[str, facts.Fact]]  # each with its label
    earlier_chats: list[Session]

    @property
    def texts(self) -> list[str]:
        return [*self.state.details.values(), *(fact.value for _, fact in self.known)]


def of(session: Session, user: Any) -> Briefing:
    """Each part is there only for a user who may see that kind of thing."""
    state, customer = transitions.load(session), session.customer
    earlier = customer.sessions.filter(started_at__lt=session.started_at, revision__gt=0).order_by("-started_at")
    return Briefing(
        state=state,
        goals=_goals(session, state),
        orders=_orders(session, state) if user.has_perm("shop.view_order") else [],
        tickets=list(customer.tickets.select_related("order")[:FEW]) if user.has_perm("shop.view_ticket") else [],
        known=_known(session) if user.has_perm("memory.view_usermemory") else [],
        earlier_chats=list(earlier.select_related("state")[:FEW]),
    )


def _goals(session: Session, state: State) -> list[str]:
    """The task in hand first; a handoff can clear it, so what the customer asked for counts too."""
    understood = session.messages.filter(role="customer").order_by("-id").values_list("understood", flat=True)[:20]
    asked = [state.intent, *state.intents, *(intent for intents in understood for intent in intents)]
    return [intent for intent in dict.fromkeys(asked) if intent and intent not in _NOT_A_GOAL][:3]


def _orders(session: Session, state: State) -> list[Order]:
    theirs = orders.readable_by(session.customer)
    return list(theirs.filter(number=state.order_id or "")) or list(theirs[:2])


def _known(session: Session) -> list[tuple[str, facts.Fact]]:
    current = sorted(facts.current(session.customer, session), key=lambda fact: (not fact.hard, -fact.importance))
    return [(remembered.label(fact.key), fact) for fact in current if fact.key != "self.language"][: 3 * FEW]
