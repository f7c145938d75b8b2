"""What a pressed button means. Its label is never read: the action alone decides."""

from chat.tasks import declared
from chat.understanding.reading import Reading
from sessions_app.state import State


def read_button(action: str, state: State) -> tuple[Reading, str] | None:
    """The reading, and the words that the button stands for. None when it no longer applies."""
    kind, _, subject = action.partition(":")
    if kind == "task":
        name, _, order_id = subject.partition(":")
        return (Reading((name,)), order_id and f"#{order_id}") if name in declared() else None
    if kind == "order":
        return Reading(("answer" if state.question == "order" else "track_order",)), f"#{subject}"
    if kind == "choose":
        return (Reading((subject,)), "") if state.question == "choice" and subject in state.options else None
    if kind in ("confirm", "decline"):
        still_open = state.proposal is not None and state.proposal.id == subject
    else:
        still_open = kind in ("yes", "no") and subject == ":".join([state.question or "", *state.options])
    return (Reading(("answer",), act="affirm" if kind in ("confirm", "yes") else "deny"), "") if still_open else None
