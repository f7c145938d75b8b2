"""What the assistant can do. Each task is one TOML file named for its intent, here or in TASK_FOLDER."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from language import data
from shop.rules import WHOLE_ORDER, Change

FOLDER = Path(__file__).parent
WORDING = FOLDER.parent / "wording"


class Task(BaseModel):
    """docs/tasks.md explains each key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    tool: Literal[
        "get_order", "list_tickets", "propose", "add_return_parcel", "search_articles", "consult_memory", "call_person"
    ]
    change: Change | Literal["withdraw"] | None = None
    ticket: Literal["complaint", "request"] = "complaint"
    order: Literal["required", "optional", "none"] = "none"
    suits: tuple[Literal["pending", "shipped", "returnable", "delivered", "open_ticket"], ...] = ()
    unnamed: Literal["all", "ask"] = "all"
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    money: bool = False
    replaces: tuple[str, ...] = ()
    instead: dict[str, str] = {}
    examples: dict[str, list[str]] = {}
    wording: dict[Literal["en", "zh"], dict[str, str | list[str]]]

    @model_validator(mode="after")
    def _can_be_worded(self) -> "Task":
        """A sentence that is missing would otherwise fail in a customer's turn."""
        needed = {"name", "button", "offer"}
        if self.proposes and self.change is None:
            needed |= {"ask_ticket", "done_ticket", *(f"ask_{each}" for each in self.required)}
            needed |= {f"detail_{each}" for each in self.fields}
        for language, own in self.wording.items():
            if lacking := needed - own.keys() - data.load(WORDING, language).keys():
                raise ValueError(f"[wording.{language}] lacks {', '.join(sorted(lacking))}")
        return self

    @property
    def fields(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def proposes(self) -> bool:
        return self.tool == "propose"

    @property
    def repays(self) -> bool:
        return self.change in ("cancel", "refund")

    @property
    def by_item(self) -> bool:
        return self.change is not None and self.change not in WHOLE_ORDER

    @property
    def on_the_agenda(self) -> bool:
        """Whether `Start` begins it. The others are answered on the spot, by a command of their own."""
        return self.tool not in ("search_articles", "consult_memory", "call_person")


def declared() -> dict[str, Task]:
    """A shop's own file replaces the built-in one of the same name."""
    return _read_folders(settings.TASK_FOLDER)


@cache
def _read_folders(own: str) -> dict[str, Task]:
    if own and not Path(own).is_dir():
        raise ImproperlyConfigured(f"TASK_FOLDER: {own} is not a folder.")
    folders = [FOLDER, Path(own)] if own else [FOLDER]
    return {path.stem: _load(path) for folder in folders for path in sorted(folder.glob("*.toml"))}


def _load(path: Path) -> Task:
    try:
        return Task(name=path.stem, **tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, ValidationError) as error:
        raise ImproperlyConfigured(f"{path} is not a valid task: {error}") from error
