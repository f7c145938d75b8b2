"""What goes into the assembler, and what comes out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

ChatMessage = dict[str, Any]


@dataclass(frozen=True)
class Piece:
    """One entry of a tagged block. `ref` names its origin in the trace, such as "fact:12"."""

    ref: str
    text: str
    short: str = ""
    score: float | None = None
    message_id: int | None = None


@dataclass(frozen=True)
class PastTurn:
    """A customer's message with what was answered. `id` is the message's."""

    id: int
    said: str
    answered: str = ""
    note: str = ""
    topic: str = ""
    importance: int = 0


@dataclass(frozen=True)
class ToolUse:
    id: str
    name: str
    arguments: str
    result: dict[str, Any]
    attached: dict[str, Any] = field(default_factory=dict, repr=False)  # what the provider wants back


@dataclass(frozen=True)
class ToolStep:
    """The calls of one step, each with its result: they are kept or dropped together."""

    uses: tuple[ToolUse, ...]
    attached: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Material:
    """Pieces come most important first; turns and steps oldest first."""

    instructions: str
    message: str
    tools: tuple[dict[str, Any], ...] = ()
    message_remark: str = ""
    parts: int = 1  # of a message that was split; `message` is one of them
    phase: str = "opening"
    topic: str = ""
    state: Piece | None = None
    constraints: tuple[Piece, ...] = ()
    requests: tuple[Piece, ...] = ()
    memories: tuple[Piece, ...] = ()
    articles: tuple[Piece, ...] = ()
    summaries: tuple[Piece, ...] = ()
    turns: tuple[PastTurn, ...] = ()
    steps: tuple[ToolStep, ...] = ()
    every_turn: bool = False  # quote them all, repeats included, as an ablation's baseline does


class Decision(NamedTuple):
    """What became of one piece of material: `fate` is kept, shortened or dropped."""

    block: str
    ref: str
    fate: str
    reason: str = ""
    tokens: int = 0
    score: float | None = None


@dataclass(frozen=True)
class Context:
    """`tokens` includes the tools and the reply's reserve, and is the sum of `blocks`."""

    messages: list[ChatMessage]
    tools: list[dict[str, Any]]
    budget: int
    reserve: int
    tokens: int
    blocks: dict[str, int]
    account: list[Decision]
    fresh: bool = False


class Oversized(ValueError):
    """The instructions and the current message alone are `excess` tokens over the budget."""

    def __init__(self, excess: int) -> None:
        super().__init__(f"The instructions and the message are {excess} tokens over the budget.")
        self.excess = excess
