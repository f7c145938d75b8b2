"""Gathers one turn's material for the assembler."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from django.utils import timezone

from chat.context import pieces, structure
from chat.context.material import Material, ToolStep
from chat.context.past import Past
from chat.view import View
from memory.recall.search import Recalled, for_turn

__all__ = ["Recalled", "articles_found", "gather", "recall_for"]


def recall_for(view: View) -> list[Recalled]:
    return for_turn(view.customer, view.session, view.text, view.state, not view.said_before)


def gather(
    view: View,
    understood: Sequence[str],
    past: Past,
    recalled: Sequence[Recalled],
    steps: Sequence[ToolStep],
    tools: tuple[dict[str, Any], ...],
) -> Material:
    state, hits = view.state, articles_found(steps)
    named = next((number for number in structure.identifiers(view.text) if number in view.orders), None)
    topic = structure.topic_of(understood, named or state.order_id, past.last_topic)
    order = view.order(state.order_id)
    return Material(
        instructions=instructions(),
        tools=tools,
        message=view.text,
        message_remark="overrides any earlier request that it contradicts"
        if structure.says("override", view.text)
        else "",
        phase=state.phase,
        topic=topic,
        state=pieces.state(
            state,
            today=timezone.localdate(),
            guest=view.customer.is_guest,
            memory=None if view.customer.memory_enabled else "off: nothing will be remembered",
            items=[f"{line.quantity} x {order.items[line.index]['name']}" for line in state.items] if order else None,
        ),
        constraints=pieces.constraints(view.facts),
        requests=past.requests(),
        memories=pieces.memories(view.facts, recalled),
        articles=pieces.articles(hits),
        summaries=past.topic_summaries(topic),
        turns=past.turns(topic),
        steps=tuple(_citing(step, hits) for step in steps),
    )


def articles_found(steps: Sequence[ToolStep]) -> list[dict[str, Any]]:
    """In the order found, so that a source keeps its number throughout the turn."""
    results = (use.result for step in steps for use in step.uses)
    return list({hit["title"]: hit for result in results for hit in result["data"].get("articles", ())}.values())


@cache
def instructions() -> str:
    return (structure.DATA / "instructions.txt").read_text(encoding="utf-8").strip()


def _citing(step: ToolStep, hits: list[dict[str, Any]]) -> ToolStep:
    """An article's text stands once, in its block; the result that found it gives its number."""
    numbers = {hit["title"]: number for number, hit in enumerate(hits, 1)}
    uses = []
    for use in step.uses:
        sources = [{"source": numbers[hit["title"]]} for hit in use.result["data"].get("articles", ())]
        uses.append(replace(use, result=use.result | {"data": {"articles": sources}}) if sources else use)
    return replace(step, uses=tuple(uses))
