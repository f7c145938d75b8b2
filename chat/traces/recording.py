"""Store a finished turn's trace."""

from dataclasses import fields
from decimal import Decimal
from typing import Any

from django.conf import settings

from chat.commands import Command, Reading, Target
from chat.context.material import Context, Material
from chat.readers.model.log import TurnLog
from chat.traces.models import Trace
from chat.view import View
from language.llm import Usage
from sessions_app import transitions
from sessions_app.models import Message
from sessions_app.state import State

STAGES = ("understand", "plan")  # the other timings lie within these
SHOWN_STATE = (
    "status",
    "intent",
    "order_id",
    "items",
    "details",
    "current_step",
    "question",
    "risk_level",
    "stop_reason",
)
# The parts of a command that are codes. The others are the customer's words, of which only the presence is noted.
CODES = ("task", "tasks", "kind", "about", "rule", "products", "angry", "agreed", "private", "chasing", "off_topic")
SENT = ("role", "content", "tool_call_id")


def record(view: View, reading: Reading, state: State, log: TurnLog, reply: Message, *, redacted: bool) -> Trace:
    """Called inside the turn's closing transaction. A `redacted` one holds no text."""
    trace = Trace(
        reply=reply,
        session=view.session,
        planner=log.reader,
        model=settings.LLM_MODEL[:200] if log.sent else "",
        fallback=log.fallback,
        overrun=log.overrun or (log.fallback if log.fallback in Trace.Overrun.values else ""),
        tokens=0,
        budget=settings.CONTEXT_TOKENS,
        timings=log.timings,
        milliseconds=round(sum(log.timings.get(stage, 0) for stage in STAGES)),
        commands=list(map(describe, reading.commands)),
        state_change={} if redacted else _state_change(view.state, state),
        redacted=redacted,
        **_usage(log.usage),
    )
    if log.context and log.material and log.past:
        log.past.extend(view, reading.understood, state, reply, used_tools=bool(log.steps or reply.extras.get("cards")))
        _add_context(trace, log, log.context, log.material)
    trace.save(force_insert=True)
    return trace


def describe(command: Command) -> str:
    parts = []
    for each in fields(command):
        value = getattr(command, each.name)
        if isinstance(value, Target):
            parts += [
                f"order {number}" + "".join(f" item {line.index + 1}×{line.quantity}" for line in lines)
                for number, lines in value.orders.items()
            ]
        elif value and each.name in CODES:
            parts.append(each.name if value is True else value if isinstance(value, str) else " ".join(map(str, value)))
        elif value and each.name not in ("words", "wearer"):
            parts.append(" ".join(value) if isinstance(value, dict) else each.name)
    return f"{type(command).__name__}({', '.join(parts)})"


def _add_context(trace: Trace, log: TurnLog, context: Context, material: Material) -> None:
    trace.overrun = trace.overrun or ("split" if material.parts > 1 else "fresh" if context.fresh else "")
    trace.tokens, trace.budget, trace.blocks, trace.account = (
        context.tokens,
        context.budget,
        context.blocks,
        context.account,
    )
    if not trace.redacted:
        trace.requests, trace.used = _requests(log, context), _used(material, context)
        uses = (use for step in log.steps for use in step.uses)
        trace.tool_calls = [{"id": u.id, "name": u.name, "arguments": u.arguments, "result": u.result} for u in uses]


def _requests(log: TurnLog, last: Context) -> list[dict[str, Any]]:
    """Each request as it was sent, less what the provider attached. If none was, the context less its prefix."""
    if not log.sent:
        return [{"messages": last.messages[1:]}]
    return [
        {"messages": list(map(_plain, each.messages)), "tools": each.tools, "max_tokens": each.reserve}
        for each in log.sent
    ]


def _plain(message: dict[str, Any]) -> dict[str, Any]:
    calls = [{name: call[name] for name in ("id", "type", "function")} for call in message.get("tool_calls", ())]
    return {name: message[name] for name in SENT if name in message} | ({"tool_calls": calls} if calls else {})


def _state_change(before: State, after: State) -> dict[str, list[Any]]:
    old, new = transitions.to_json(before), transitions.to_json(after)
    return {name: [old[name], new[name]] for name in SHOWN_STATE if old[name] != new[name]}


def _used(material: Material, context: Context) -> list[dict[str, Any]]:
    offered = {"constraints": material.constraints, "memories": material.memories, "articles": material.articles}
    texts = {(block, piece.ref): piece.text for block, pieces in offered.items() for piece in pieces}
    return [
        {"block": each.block, "ref": each.ref, "text": texts[each.block, each.ref], "score": each.score}
        for each in context.account
        if each.block in offered and each.fate != "dropped"
    ]


def _usage(reports: list[Usage]) -> dict[str, Any]:
    if not reports:
        return {}
    prompt, completion = sum(each.prompt for each in reports), sum(each.completion for each in reports)
    cached = [min(each.cached, each.prompt) for each in reports if each.cached is not None]
    cost = (
        (prompt - sum(cached)) * settings.LLM_INPUT_PRICE
        + sum(cached) * settings.LLM_CACHED_PRICE
        + completion * settings.LLM_OUTPUT_PRICE
    )
    return {
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "cached_tokens": sum(cached) if cached else None,
        "cost": Decimal(f"{cost / 1e6:.6f}") if settings.LLM_INPUT_PRICE or settings.LLM_OUTPUT_PRICE else None,
    }
