"""The one way in which a session's state changes."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from pydantic import TypeAdapter

from sessions_app import changes
from sessions_app.models import Session, SessionState, Transition
from sessions_app.state import TRANSITIONS, State

_STATE = TypeAdapter(State)


class StaleState(Exception):
    """Somebody else changed the state since it was read."""


class IllegalTransition(Exception):
    pass


def to_json(state: State) -> dict[str, Any]:
    return _STATE.dump_python(state, mode="json")


def from_json(data: dict[str, Any]) -> State:
    return _STATE.validate_python(data)


def load(session: Session) -> State:
    return from_json(next(iter(_data(session.pk)), {}))


def _data(session_id: UUID) -> QuerySet[SessionState, dict[str, Any]]:
    return SessionState.objects.filter(session=session_id).values_list("data", flat=True)


@transaction.atomic(savepoint=False)
def save(session: Session, state: State, cause: str) -> State:
    """Stores `state`, which must derive from the current version, and returns it with its new version."""
    before = load(session)
    if before.version != state.version:
        raise StaleState
    if state.status not in TRANSITIONS[before.status]:
        raise IllegalTransition(f"{before.status} cannot become {state.status}")
    old, new = to_json(before), to_json(state)
    if old == new:
        return state
    after = replace(state, version=state.version + 1)
    data = new | {"version": after.version}
    current = SessionState.objects.filter(session=session, version=state.version)
    if not current.update(version=after.version, status=after.status, data=data):
        raise StaleState
    Transition.objects.create(
        session=session,
        version=after.version,
        from_status=before.status,
        to_status=after.status,
        cause=cause[:300],
        changes={name: value for name, value in new.items() if old[name] != value},
    )
    changes.announce(session, state=data)
    return after
