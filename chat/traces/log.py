"""What a turn notes down for its trace as it goes."""

from dataclasses import dataclass, field

from chat.context.material import Context, Material, ToolStep
from chat.planning import Turn
from language.llm import Usage


@dataclass
class TurnLog:
    planner: str = "code"
    fallback: str = ""  # why the built-in planner took over
    overrun: str = ""
    material: Material | None = None
    context: Context | None = None  # the latest
    sent: list[Context] = field(default_factory=list)
    steps: list[ToolStep] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)  # to the parts of a split message
    usage: list[Usage] = field(default_factory=list)


def log_of(turn: Turn) -> TurnLog:
    return turn.notes.setdefault("log", TurnLog())
