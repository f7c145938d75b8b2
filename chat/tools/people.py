"""The tool that hands a chat to staff."""

from dataclasses import replace

from django.conf import settings

from chat.console.duty import anyone_on_duty
from chat.dialogue import progress
from chat.dialogue.desk import Desk
from chat.planning import ToolResult


def call_person(desk: Desk) -> ToolResult:
    """Hand the chat to staff, when the customer asks or agrees."""
    state = desk.state
    desk.turn.handoff = "too_many_failures" if desk.before.stop_reason == "too_many_failures" else "requested"
    desk.buttons = []
    # Staff are briefed on what the customer was trying to do, which says more than that they asked for a person.
    goal = state.intent if state.in_hand or desk.before.question == "person" else None
    moved = progress.move(state, "handed_off", intent=goal or "human", question=None)
    # The inbox ranks by risk, and money asked for earlier in the chat is still at stake.
    desk.state = replace(moved, risk_level=max(state.risk_level, moved.risk_level, key=progress.RISKS.index))
    said = [desk.voice.say("handing_off" if anyone_on_duty() else "nobody_on_duty")]
    if settings.STAFF_HOURS:
        said.append(desk.voice.say("staff_hours", hours=settings.STAFF_HOURS))
    return ToolResult("ok", desk.voice.join(said), final=True)
