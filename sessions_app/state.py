"""How far the task has got: a value, with no database behind it."""

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["initial", "consulting", "after_sale", "finished"]

TRANSITIONS: dict[Status, set[Status]] = {
    "initial": {"initial", "consulting", "after_sale", "finished"},
    "consulting": {"consulting", "after_sale", "finished"},
    "after_sale": {"after_sale", "consulting", "finished"},
    "finished": {"finished", "consulting", "after_sale"},
}


@dataclass(frozen=True)
class State:
    version: int = 0
    status: Status = "initial"
    phase: Literal["opening", "collecting", "acting", "confirming", "closing"] = "opening"
    intent: str | None = None
    intents: tuple[str, ...] = ()
    order_id: str | None = None
    missing_fields: tuple[str, ...] = ()
    current_step: str | None = None
    next_action: str | None = None
    risk_level: Literal["low", "medium", "high"] = "low"
    approval_required: bool = False
    stop_reason: str | None = None
    attempts: int = 0
    tools_used: tuple[str, ...] = ()
    tool_results: dict[str, Any] = field(default_factory=dict)
    ticket_draft: dict[str, Any] | None = None
    final_summary: str | None = None

    @property
    def unfinished(self) -> bool:
        return self.intent is not None and self.stop_reason in ("need_info", "need_confirmation")

    def handed_back(self) -> "State":
        """Staff have dealt with it, so nothing proposed or counted before the handoff still stands."""
        return State(version=self.version, status="consulting", order_id=self.order_id)
