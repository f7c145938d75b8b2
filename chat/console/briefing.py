"""What someone who takes a chat needs to know, so that the customer repeats nothing."""

from dataclasses import dataclass
from typing import Any

from chat.console import remembered, since_last_visit
from chat.engine.fields import given
from chat.tasks import declared
from memory import facts, visits
from sessions_app import transitions
from sessions_app.models import Session
from sessions_app.state import Case, State
from shop import orders
from shop.models import Order, Ticket

_NOT_A_GOAL = {"human", "answer", "smalltalk", "other", "memory"}
FEW = 5


@dataclass(frozen=True)
class Briefing:
    state: State
    goals: list[str]
    cases: list[Case]  # newest first
    times: int  # how often a fault in these items has been reported, this visit included
    news: since_last_visit.News
    orders: list[Order]  # those that came up, or else the latest
    tickets: list[Ticket]
    known: list[tuple[str, facts.Fact]]  # each with its label
    earlier_chats: list[Session]

    @property
    def orders_came_up(self) -> bool:
        return any(order.number in _order_numbers(self.state) for order in self.orders)

    @property
    def details(self) -> dict[str, str]:
        """The fields of the task in hand, without the engine's own notes."""
        task = declared().get(self.state.intent or "")
        return {name: value for name, value in given(self.state.details).items() if task and name in task.fields}

    @property
    def texts(self) -> list[str]:
        faults, values = (case.fault for case in self.cases), (fact.value for _, fact in self.known)
        return [*self.state.details.values(), *faults, *values, *self.news.texts]


def of(session: Session, user: Any) -> Briefing:
    """Each part is there only for a user who may see that kind of thing."""
    state, customer = transitions.load(session), session.customer
    earlier = customer.sessions.filter(started_at__lt=session.started_at, revision__gt=0).order_by("-started_at")
    news = since_last_visit.news(session, user)
    above = [*news.decisions, *news.tickets]
    tickets = customer.tickets.exclude(pk__in=[ticket.pk for ticket in above]).select_related("order", "owner")
    faulty = [name for case in state.cases if case.fault for name in case.items]
    return Briefing(
        state=state,
        goals=_goals(session, state),
        cases=[case for case in reversed(state.cases) if case.items or case.fault][:FEW],
        times=1 + visits.times_reported(customer, session, faulty) if faulty else 0,
        news=news,
        orders=_orders(session, state) if user.has_perm("shop.view_order") else [],
        tickets=list(tickets[:FEW]) if user.has_perm("shop.view_ticket") else [],
        known=_known(session) if user.has_perm("memory.view_usermemory") else [],
        earlier_chats=list(earlier.select_related("state", "outcome")[:FEW]),
    )


def _goals(session: Session, state: State) -> list[str]:
    """The latest first, so that what is said while waiting for staff leads. A handoff can clear the task in hand."""
    understood = session.messages.filter(role="customer").order_by("-id").values_list("understood", flat=True)[:20]
    asked = [*(intent for intents in understood for intent in intents), state.intent, *state.intents]
    return [intent for intent in dict.fromkeys(asked) if intent and intent not in _NOT_A_GOAL][:3]


def _orders(session: Session, state: State) -> list[Order]:
    theirs = orders.readable_by(session.customer)
    return list(theirs.filter(number__in=_order_numbers(state))[:FEW]) or list(theirs[:2])


def _order_numbers(state: State) -> set[str]:
    return set(filter(None, [state.order_id, *(case.order_id for case in state.cases)]))


def _known(session: Session) -> list[tuple[str, facts.Fact]]:
    current = sorted(facts.current(session.customer, session), key=lambda fact: (not fact.hard, -fact.importance))
    return [(remembered.label(fact.key), fact) for fact in current if fact.key != "self.language"][: 3 * FEW]
