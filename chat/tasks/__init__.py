"""What the assistant can do. Each task is one TOML file in this folder, named for its intent."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from shop.rules import Change

FOLDER = Path(__file__).parent


class Task(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    tool: Literal["get_order", "list_tickets", "propose", "search_articles", "consult_memory", "call_person"]
    # The shop rule that decides it. A proposal without one becomes a general ticket for staff.
    change: Change | None = None
    order: Literal["required", "optional", "none"] = "none"
    # The orders that it can be about when the customer names none. "returnable" is delivered within the window.
    suits: tuple[Literal["pending", "shipped", "returnable", "delivered"], ...] = ()
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    money: bool = False
    # Tasks that this one takes the place of, when both are about one order.
    replaces: tuple[str, ...] = ()
    examples: dict[str, list[str]] = {}
    wording: dict[Literal["en", "zh"], dict[str, str | list[str]]]

    @property
    def fields(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def proposes(self) -> bool:
        return self.tool == "propose"

    @property
    def aside(self) -> bool:
        """Answered on the spot, without disturbing the task in hand."""
        return self.order == "none" and not self.proposes


@cache
def declared() -> dict[str, Task]:
    return {path.stem: _load(path) for path in sorted(FOLDER.glob("*.toml"))}


def _load(path: Path) -> Task:
    try:
        return Task(name=path.stem, **tomllib.loads(path.read_text(encoding="utf-8")))
    except (tomllib.TOMLDecodeError, ValidationError) as error:
        raise ValueError(f"{path} is not a valid task: {error}") from error
