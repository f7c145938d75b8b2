"""A trace, laid out for its page."""

import json
from collections import defaultdict
from typing import Any

from chat.context.material import Decision
from chat.traces import labels
from chat.traces.models import Trace
from customers.vault import references


def context(trace: Trace) -> dict[str, Any]:
    reply = trace.reply
    asked = reply.reply_to.text if reply.reply_to else ""
    texts = ["", ""] if trace.redacted else [asked, reply.text]
    question, answer = references.preview_many(trace.session.customer, texts)
    return {
        "trace": trace,
        "question": question,
        "answer": answer,
        "fallback": trace.fallback and labels.FALLBACKS.get(trace.fallback, labels.OTHER_FALLBACK),
        "blocks": _bar(trace),
        "used": [each | {"label": labels.BLOCKS[each["block"]]} for each in trace.used],
        "left_out": _left_out(trace),
        "tool_calls": [each | {"raw": _json(each["result"])} for each in trace.tool_calls],
        "state_change": [(name, *map(_json, values)) for name, values in trace.state_change.items()],
        "timings": [(label, trace.timings[stage]) for stage, label in labels.STAGES.items() if stage in trace.timings],
        "requests": [_request(each) for each in trace.requests],
    }


def _bar(trace: Trace) -> list[dict[str, Any]]:
    blocks, start = [], 0
    for name, label in labels.BLOCKS.items():
        if tokens := trace.blocks.get(name):
            blocks.append({"name": name, "label": label, "tokens": tokens, "start": start})
            start += tokens
    return blocks


def _left_out(trace: Trace) -> list[dict[str, Any]]:
    groups = defaultdict(list)
    for each in map(Decision._make, trace.account):
        if each.fate != "kept":
            groups[each.block, each.fate, each.reason].append(each.ref)
    return [
        {"block": labels.BLOCKS[block], "fate": labels.FATES[fate], "reason": labels.REASONS[reason], "refs": refs}
        for (block, fate, reason), refs in groups.items()
    ]


def _request(request: dict[str, Any]) -> dict[str, Any]:
    messages = [
        (each["role"], _json(each["tool_calls"]) if "tool_calls" in each else each["content"])
        for each in request["messages"]
    ]
    return {"messages": messages, "raw": _json(request)}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2 if isinstance(value, dict) else None)
