"""Store a finished turn's trace."""

from dataclasses import asdict
from decimal import Decimal
from typing import Any

from django.conf import settings

from chat.context.build import masked, past_of, tool_steps
from chat.context.material import Context, Material
from chat.planning import Turn
from chat.traces.log import TurnLog, log_of
from chat.traces.models import Trace
from language.llm import Usage
from sessions_app import transitions
from sessions_app.models import Message

STAGES = ("understand", "recall", "plan")  # the other timings lie within these


def record(turn: Turn, reply: Message) -> Trace:
    """Called inside the turn's closing transaction, after the context was built."""
    log = log_of(turn)
    context, material = log.context, log.material
    assert context and material
    past_of(turn).extend(turn, reply)
    return Trace.objects.create(
        reply=reply,
        session=turn.session,
        planner=log.planner,
        model=settings.LLM_MODEL[:200] if log.sent else "",
        fallback=log.fallback,
        overrun=log.overrun or ("split" if material.parts > 1 else "fresh" if context.fresh else ""),
        tokens=context.tokens,
        budget=context.budget,
        blocks=context.blocks,
        account=context.account,
        timings=turn.timings,
        milliseconds=round(sum(turn.timings.get(stage, 0) for stage in STAGES)),
        requests=_requests(log, context),
        used=_used(material, context),
        tool_calls=[asdict(use) for step in tool_steps(turn) for use in step.uses],
        state_change=_state_change(turn),
        **_usage(log.usage),
    )


def _requests(log: TurnLog, last: Context) -> list[dict[str, Any]]:
    """Each request as it was sent, but for the model's reasoning. If none was, the context less its constant prefix."""
    if not log.sent:
        return [{"messages": last.messages[1:]}]
    return [
        {
            "messages": [{k: v for k, v in message.items() if k != "reasoning_content"} for message in each.messages],
            "tools": each.tools,
            "max_tokens": each.reserve,
        }
        for each in log.sent
    ]


def _state_change(turn: Turn) -> dict[str, list[Any]]:
    before, after = transitions.to_json(turn.desk.before), transitions.to_json(turn.state)
    changed = {name: [before[name], value] for name, value in after.items() if before[name] != value}
    if "tool_results" in changed:
        changed["tool_results"] = masked(turn.customer, changed["tool_results"])
    return changed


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
