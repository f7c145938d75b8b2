"""What a planner is given, and what it answers with."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

from customers.models import Customer
from sessions_app.hot import Said
from sessions_app.models import Message, Session
from sessions_app.state import State

if TYPE_CHECKING:
    from chat.context.build import Context
    from chat.dialogue.desk import Desk
    from memory.facts import Fact
    from memory.recall.search import Recalled


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class ToolResult:
    status: Literal["ok", "empty", "refused", "error"]
    message: str
    data: dict[str, Any] = field(default_factory=dict)
    final: bool = False  # the customer must see `message` word for word, and answer before anything else is done


@dataclass(frozen=True)
class Exchange:
    """The calls of one step, each with its result."""

    calls: tuple[ToolCall, ...]
    results: tuple[ToolResult, ...]


@dataclass(frozen=True)
class Source:
    id: int
    title: str


@dataclass(frozen=True)
class Button:
    """Pressing it sends `label` as the customer's message, with `action` beside it."""

    label: str
    action: str = ""
    style: Literal["plain", "confirm", "cancel"] = "plain"


@dataclass(frozen=True)
class OrderCard:
    id: str
    status: str
    items: tuple[str, ...]
    total: str
    currency: str
    placed_at: str
    carrier: str = ""
    tracking_number: str = ""


@dataclass(frozen=True)
class Reply:
    text: str
    sources: tuple[Source, ...] = ()
    cards: tuple[OrderCard, ...] = ()
    buttons: tuple[Button, ...] = ()
    memory_ids: tuple[int, ...] = ()  # facts that the reply relies on
    remembered: bool = False  # it noted, used or withdrew something about the customer
    unanswered: bool = False  # the question is one for staff to write an article or a phrase about


@dataclass
class Turn:
    """The working set of one turn. Nothing in it is stored until the turn's one closing transaction."""

    customer: Customer
    session: Session
    message: Message
    text: str  # masked; the fragments of a burst, joined
    language: str
    state: State
    history: list[Said]  # recent messages before this one
    facts: "list[Fact]"
    earlier: tuple[Message, ...] = ()  # the fragments of a burst that came before `message`
    crossed: bool = False  # sent before our last reply was stored, so it cannot be consent to that reply

    understood: list[str] = field(default_factory=list)
    mood: str = ""
    recalled: "list[Recalled]" = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # why the state changed
    acted: bool = False  # a confirmed change was carried out, so this turn's reply is never discarded
    handoff: str = ""  # the reason, once the turn asks for a person
    timings: dict[str, float] = field(default_factory=dict)  # milliseconds, by stage
    notes: dict[str, Any] = field(default_factory=dict)  # what one stage leaves for a later one, or for the trace
    desk: "Desk" = field(init=False, repr=False, compare=False)  # set up by `interpret`


class Planner(Protocol):
    name: str

    def step(self, turn: Turn, context: "Context") -> list[ToolCall] | Reply: ...
