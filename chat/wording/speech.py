"""Things to say, before they are in any language. The engine makes them, and `render` words them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from shop.items import Line
from shop.models import Order


@dataclass(frozen=True)
class Say:
    """`key` names an entry of the wording, or of the task's own. A value may be another `Say`, or a list of them."""

    key: str
    task: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)


def say(key: str, task: str | None = None, /, **values: Any) -> Say:
    return Say(key, task, values)


BREAK = say("break")


@dataclass(frozen=True)
class Label:
    """What a memory is of, without its value."""

    key: str


@dataclass(frozen=True)
class Money:
    amount: Decimal
    currency: str


@dataclass(frozen=True)
class Items:
    """Some or all of an order's items."""

    order: Order
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Button:
    """Pressing it sends its label as the customer's message, with `action` beside it."""

    label: Say
    action: str
    style: Literal["plain", "confirm", "cancel"] = "plain"


def button(key: str, action: str) -> Button:
    return Button(say(f"button_{key}"), action)


def task_button(task: str, order_id: str | None = None) -> Button:
    return Button(say("button", task), f"task:{task}:{order_id or ''}")
