"""The one way in which a session's state changes."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from pydantic import TypeAdapter

from sessions_app import updates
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
    return from_json(SessionState.objects.filter(session=session).values_list("data", flat=True).first() or {})


@transaction.atomic(savepoint=False)
def save(session: Session, state: State, cause: str) -> State:
    """Stores `state`, which must derive from the current version, and returns it with its new version."""
    if (data := write(session, load(session), state, cause)) is None:
        return state
    updates.announce(session, state=data)
    return replace(state, version=data["version"])


def write(session: Session, before: State, state: State, cause: str) -> dict[str, Any] | None:
    """For a caller that announces the result itself, in its transaction. None if nothing has changed."""
    if before.version != state.version:
        raise StaleState
    if state.status not in TRANSITIONS[before.status]:
        raise IllegalTransition(f"{before.status} cannot become {state.status}")
    old, new = to_json(before), to_json(state)
    if old == new:
        return None
    data = new | {"version": state.version + 1}
    current = SessionState.objects.filter(session=session, version=state.version)
    if not current.update(version=data["version"], status=state.status, data=data):
        raise StaleState
    Transition.objects.create(
        session=session,
        version=data["version"],
        from_status=before.status,
        to_status=state.status,
        cause=cause[:300],
        changes={name: value for name, value in new.items() if old[name] != value},
    )
    return data
