"""What came up in a customer's earlier visits. It is read from their sessions, so it never waits for a summary."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from customers.models import Customer
from memory import exclusions, learning
from memory.gate import Gate
from sessions_app import transitions
from sessions_app.models import Session, SessionState
from sessions_app.state import Case, State
from shop.models import Ticket

RECENT = 5
COUNTED = 50
REMEMBERED_FOR = timedelta(days=365)


@dataclass(frozen=True)
class Visit:
    session_id: UUID
    at: datetime
    cases: tuple[Case, ...]  # oldest first


def recent(customer: Customer, before: Session | None = None) -> list[Visit]:
    """Newest first. A visit in which nothing came up is left out."""
    if not (visits := _visits(customer, before)[:RECENT]):
        return []
    learning.catch_up_on_statements(customer.pk, pending=False)
    gate, excluded = Gate.load(), exclusions.of(customer)
    allowed = [
        Visit(visit.session_id, visit.at, tuple(filter(None, (gate.case(each, excluded) for each in visit.cases))))
        for visit in visits
    ]
    return [visit for visit in allowed if visit.cases]


def times_reported(customer: Customer, session: Session, item_names: Collection[str]) -> int:
    """In how many earlier visits a fault in one of these items was told. Tickets count even with memory off."""
    if not (names := {name.casefold() for name in item_names}):
        return 0
    told = [
        (visit.session_id, case.fault_message or case.message)
        for visit in _visits(customer, session)
        for case in visit.cases
        if case.fault and names & {name.casefold() for name in case.items}
    ]
    forgotten = exclusions.of(customer).entirely if told else frozenset()
    reports: set[object] = {session_id for session_id, message in told if message not in forgotten}
    for ticket in Ticket.objects.filter(customer=customer, created_at__lt=session.started_at):
        about_a_fault = ticket.details.get("fault") or ticket.kind == "repair"
        if about_a_fault and names & {item["name"].casefold() for item in ticket.items}:
            reports.add(ticket.session_id or ticket.pk)
    return len(reports)


def cases_in(state: State) -> tuple[Case, ...]:
    """With any request that has no case of its own, as in a chat from before there were cases."""
    recorded = {(case.intent, order) for case in state.cases for order in (case.order_id, None)}
    left = [Case(each.intent, each.order_id, message=each.asked_in) for each in state.requests]
    if not state.cases and not state.in_hand and state.intent:
        left.insert(0, Case(state.intent, state.order_id, message=state.asked_in, outcome="answered"))
    return (*state.cases, *(case for case in left if (case.intent, case.order_id) not in recorded))


def _visits(customer: Customer, before: Session | None) -> list[Visit]:
    if not customer.memory_enabled:
        return []
    states = SessionState.objects.filter(
        session__customer=customer, version__gt=0, session__last_active_at__gt=timezone.now() - REMEMBERED_FOR
    )
    if before is not None:
        states = states.filter(session__started_at__lte=before.started_at).exclude(session=before)
    rows = states.order_by("-session__last_active_at").values_list("session", "session__last_active_at", "data")
    visits = (Visit(pk, at, cases_in(transitions.from_json(data))) for pk, at, data in rows[:COUNTED])
    return [visit for visit in visits if visit.cases]
