"""A model's tool calls with their results, at three lengths."""

from enum import IntEnum
from typing import Any

from chat.context import markup
from chat.context.material import ChatMessage, ToolStep, ToolUse
from language import tokens

KEY_FIELDS = frozenset(
    {"id", "number", "order_id", "status", "kind", "name", "total", "currency", "carrier", "tracking_number"}
    | {
        "placed_at",
        "delivered_at",
        "outcome",
        "reason",
        "source",
        "title",
        "text",
        "count",
        "price",
        "quantity",
        "date",
    }
)
KEY_ROWS = 8
KEY_TEXT_TOKENS = 120
BARE_TEXT_TOKENS = 40


class Length(IntEnum):
    FULL = 0
    KEY_FIELDS = 1
    STATUS_ONLY = 2


def step_messages(step: ToolStep, length: Length, repeated: frozenset[str] = frozenset()) -> list[ChatMessage]:
    """The results of the calls in `repeated` are given again later, so here they are only pointed to."""
    calls = [
        {"id": use.id, "type": "function", "function": {"name": use.name, "arguments": use.arguments}, **use.attached}
        for use in step.uses
    ]
    request: ChatMessage = {"role": "assistant", "content": "", "tool_calls": calls, **step.attached}
    results = [
        {
            "role": "tool",
            "tool_call_id": use.id,
            "content": markup.compact_json({"same_as": "a later result"} if use.id in repeated else _cut(use, length)),
        }
        for use in step.uses
    ]
    return [request, *results]


def repeated_calls(steps: tuple[ToolStep, ...]) -> frozenset[str]:
    """The ids of calls that were made again with the same result."""
    uses = [use for step in steps for use in step.uses]
    latest = {(use.name, use.arguments, markup.compact_json(use.result)): use.id for use in uses}
    return frozenset(use.id for use in uses) - set(latest.values())


def _cut(use: ToolUse, length: Length) -> dict[str, Any]:
    if length is Length.FULL:
        return use.result
    limit = KEY_TEXT_TOKENS if length is Length.KEY_FIELDS else BARE_TEXT_TOKENS
    return {
        "status": use.result.get("status"),
        "message": _key_fields(use.result.get("message", ""), limit),
        "data": _key_fields(use.result.get("data"), limit) if length is Length.KEY_FIELDS else "left out: too long",
    }


def _key_fields(value: Any, limit: int) -> Any:
    if isinstance(value, dict):
        nested = (dict, list, tuple)
        kept = {k: _key_fields(v, limit) for k, v in value.items() if k in KEY_FIELDS or isinstance(v, nested)}
        return {k: v for k, v in kept.items() if v not in (None, "", [], {})}
    if isinstance(value, list | tuple):
        more = [f"and {len(value) - KEY_ROWS} more"] if len(value) > KEY_ROWS else []
        return [_key_fields(row, limit) for row in value[:KEY_ROWS]] + more
    if isinstance(value, str) and (start := tokens.head(value, limit)) != value:
        return start + "…"
    return value
