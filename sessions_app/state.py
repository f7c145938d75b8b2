"""How far the task has got: a value, with no database behind it."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from shop.items import Line

Status = Literal["initial", "consulting", "after_sale", "finished"]
Phase = Literal["opening", "collecting", "acting", "confirming", "closing"]
Risk = Literal["low", "medium", "high"]

TRANSITIONS: dict[Status, set[Status]] = {
    "initial": {"initial", "consulting", "after_sale", "finished"},
    "consulting": {"consulting", "after_sale", "finished"},
    "after_sale": {"after_sale", "consulting", "finished"},
    "finished": {"finished", "consulting", "after_sale"},
}


@dataclass(frozen=True)
class Request:
    """Something that the customer asked for and that is not finished."""

    intent: str
    order_id: str | None = None
    details: dict[str, str] = field(default_factory=dict)  # an empty value is one that must still be asked for
    candidates: tuple[str, ...] = ()  # the orders to choose from, while there is no order_id
    asked_in: int = 0  # the message's id, which tells two like requests apart
    queued: bool = False  # not started yet, rather than set aside
    offers: int = 0  # how often we have offered to go back to it
    items: tuple[Line, ...] = ()  # none: not said yet
    candidate_items: dict[str, tuple[Line, ...]] = field(default_factory=dict)  # those named, in each candidate
    words: str = ""  # the request as the customer put it


@dataclass(frozen=True)
class Proposal:
    """The exact change that the customer was shown. Consent applies to this and to nothing else."""

    id: str
    intent: str
    order_id: str | None
    details: dict[str, str]
    outcome: str
    items: tuple[Line, ...] = ()
    amount: Decimal | None = None
    reason: str = ""  # the rule behind the outcome
    remembered: dict[str, str] = field(default_factory=dict)  # the memories that filled it in, by key


@dataclass(frozen=True)
class Case:
    """One matter that came up in this visit. The visit's summary keeps it, and the next visit refers to it."""

    intent: str | None  # what was asked for; None while only a fault has been told
    order_id: str | None = None
    items: tuple[str, ...] = ()  # their names
    fault: str = ""  # in the customer's masked words
    fault_kind: str = ""  # defect, fit or dislike
    fault_message: int | None = None
    message: int = 0  # where it first came up
    ticket: int | None = None
    outcome: Literal["unfinished", "answered", "done", "refused", "dropped"] = "unfinished"
    teaches: dict[str, str] = field(default_factory=dict)  # memory keys and values, to keep if staff approve


@dataclass(frozen=True)
class State:
    version: int = 0
    status: Status = "initial"
    phase: Phase = "opening"

    # The task in hand, or the last one finished.
    intent: str | None = None
    order_id: str | None = None
    details: dict[str, str] = field(default_factory=dict)
    candidates: tuple[str, ...] = ()
    asked_in: int = 0
    items: tuple[Line, ...] = ()
    candidate_items: dict[str, tuple[Line, ...]] = field(default_factory=dict)
    words: str = ""
    missing_fields: tuple[str, ...] = ()
    current_step: str | None = None
    steps: tuple[str, ...] = ()  # those that the latest turn went through
    next_action: str | None = None
    proposal: Proposal | None = None
    ticket_draft: dict[str, Any] | None = None
    approval_required: bool = False
    risk_level: Risk = "low"
    stop_reason: str | None = None
    final_summary: str | None = None

    # The conversation around it.
    waiting: tuple[Request, ...] = ()  # the next one first
    question: str | None = None  # what the last reply asked for
    options: tuple[str, ...] = ()  # what that question is about: two intents, or a memory candidate's id
    times_asked: dict[str, int] = field(default_factory=dict)  # each question, since it was last answered
    balked: bool = False  # they hesitated over the proposal, so a mere "ok" is no consent
    listed: tuple[str, ...] = ()  # the orders last shown, for "the second one"
    products: tuple[int, ...] = ()  # those last shown, for "and in blue?"
    topic: str = ""  # the last question or unclear request, for what follows it
    claim: dict[str, str] = field(default_factory=dict)  # a guest's order number and contact, until both are known
    cases: tuple[Case, ...] = ()  # oldest first
    noted: tuple[int, ...] = ()  # the memories that this chat's replies last said were kept
    upset: bool = False
    misunderstandings: int = 0  # in a row

    tools_used: tuple[str, ...] = ()
    tool_results: dict[str, Any] = field(default_factory=dict)  # each tool's latest, in brief
    attempts: int = 0  # failures of the shop's back end, in a row

    @property
    def in_hand(self) -> Request | None:
        if self.intent is None or self.phase in ("opening", "closing"):
            return None
        return Request(
            self.intent,
            self.order_id,
            self.details,
            self.candidates,
            self.asked_in,
            items=self.items,
            candidate_items=self.candidate_items,
            words=self.words,
        )

    @property
    def requests(self) -> tuple[Request, ...]:
        """Everything still to do, the task in hand first."""
        return (self.in_hand, *self.waiting) if self.in_hand else self.waiting

    @property
    def intents(self) -> tuple[str, ...]:
        return tuple(request.intent for request in self.requests)

    @property
    def unfinished(self) -> bool:
        return bool(self.requests) and self.stop_reason != "handoff"

    def handed_back(self) -> "State":
        """Staff have dealt with it, so nothing proposed or counted before the handoff still stands."""
        return State(version=self.version, status="consulting", order_id=self.order_id, cases=self.cases)
