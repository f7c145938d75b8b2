"""Gather one turn's material, and hand it to the assembler."""

import json
import time
from dataclasses import replace
from functools import cache, partial
from typing import Any

from django.conf import settings
from django.utils import timezone

from chat.context import pieces, structure
from chat.context.assembler import assemble
from chat.context.material import Context, Material, ToolStep, ToolUse
from chat.context.past import Past
from chat.context.splitting import with_parts
from chat.planning import Exchange, Turn
from chat.tools import registry
from chat.traces.log import log_of
from customers.models import Customer
from shop.masking import mask

NEVER_PERSONAL = (
    "order_id",
    "tracking_number",
    "status",
    "placed_at",
    "delivered_at",
    "total",
    "task",
    "result",
    "articles",
)


def build(turn: Turn, budget: int | None = None) -> Context:
    """The context for the turn's next step. It is also left in the turn's log, for the trace."""
    began, log = time.perf_counter(), log_of(turn)
    budget = budget or settings.CONTEXT_TOKENS
    material = gather(turn)
    if reshape := turn.notes.get("reshape"):  # set by an ablation
        material = reshape(material)
    log.material = with_parts(material, budget, log.answers)
    log.context = assemble(log.material, budget)
    turn.timings["context"] = round(turn.timings.get("context", 0) + (time.perf_counter() - began) * 1000, 1)
    return log.context


def gather(turn: Turn) -> Material:
    past, state = past_of(turn), turn.state
    named = next((number for number in structure.identifiers(turn.text) if number in turn.desk.orders), None)
    topic = structure.topic_of(turn.understood, named or state.order_id, past.last_topic)
    overrides = structure.says("override", turn.text) or turn.desk.reading.act == "correct"
    hits = articles_found(turn)
    return Material(
        instructions=instructions(),
        tools=tools(),
        message=turn.text,
        message_remark="overrides any earlier request that it contradicts" if overrides else "",
        phase=state.phase,
        topic=topic,
        state=pieces.state(
            replace(state, tool_results=masked(turn.customer, state.tool_results)),
            today=timezone.localdate(),
            language=turn.language,
            guest=turn.customer.is_guest,
            memory=None if turn.customer.memory_enabled else "off: nothing will be remembered",
        ),
        constraints=pieces.constraints(turn.facts),
        requests=past.requests(),
        memories=pieces.memories(turn.facts, turn.recalled),
        articles=pieces.articles(hits),
        summaries=past.topic_summaries(topic),
        turns=past.turns(topic),
        steps=tuple(_citing(step, hits) for step in tool_steps(turn)),
    )


def past_of(turn: Turn) -> Past:
    if "past" not in turn.notes:
        turn.notes["past"] = Past(turn)
    return turn.notes["past"]


def tool_steps(turn: Turn) -> list[ToolStep]:
    """The turn's exchanges so far, each masked once."""
    steps = log_of(turn).steps
    steps += [_step(turn.customer, exchange) for exchange in turn.exchanges[len(steps) :]]
    return steps


def articles_found(turn: Turn) -> list[dict[str, Any]]:
    """In the order found, so that a source keeps its number throughout the turn."""
    results = (use.result for step in tool_steps(turn) for use in step.uses)
    return list({hit["title"]: hit for result in results for hit in result["data"].get("articles", ())}.values())


@cache
def instructions() -> str:
    return (structure.DATA / "instructions.txt").read_text(encoding="utf-8").strip()


@cache
def tools() -> tuple[dict[str, Any], ...]:
    return tuple(registry.schemas())


def masked(customer: Customer, value: Any, *, from_shop: bool = False) -> Any:
    again = partial(masked, customer, from_shop=from_shop)
    if isinstance(value, dict):
        return {name: each if name in NEVER_PERSONAL else again(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(again, value))
    return mask(customer, value, from_shop=from_shop) if isinstance(value, str) else value


def _step(customer: Customer, exchange: Exchange) -> ToolStep:
    return ToolStep(
        tuple(
            ToolUse(
                call.id,
                call.name,
                json.dumps(call.arguments, ensure_ascii=False, default=str),
                masked(
                    customer, {"status": result.status, "message": result.message, "data": result.data}, from_shop=True
                ),
            )
            for call, result in zip(exchange.calls, exchange.results, strict=True)
        )
    )


def _citing(step: ToolStep, hits: list[dict[str, Any]]) -> ToolStep:
    """An article's text stands once, in its block; the result that found it gives its number."""
    numbers = {hit["title"]: number for number, hit in enumerate(hits, 1)}
    uses = []
    for use in step.uses:
        sources = [{"source": numbers[hit["title"]]} for hit in use.result["data"].get("articles", ())]
        uses.append(replace(use, result=use.result | {"data": {"articles": sources}}) if sources else use)
    return replace(step, uses=tuple(uses))
