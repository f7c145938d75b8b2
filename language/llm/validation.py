"""Refuse a request that a provider would refuse, before it is sent."""

from collections.abc import Mapping, Sequence
from typing import Any

from language.llm.errors import InvalidRequest


def validate(messages: Sequence[Mapping[str, Any]]) -> None:
    """One system message, first; every tool call answered once, directly after it; no other tool result."""
    if [index for index, message in enumerate(messages) if message["role"] == "system"] != [0]:
        raise InvalidRequest("A request needs exactly one system message, in first place.")
    seen: set[str] = set()
    awaited: set[str] = set()
    for index, message in enumerate(messages):
        if message["role"] == "tool":
            if message.get("tool_call_id") not in awaited:
                raise InvalidRequest(f"Message {index} is a tool result that answers no open call.")
            awaited.remove(message["tool_call_id"])
            continue
        if awaited:
            raise InvalidRequest(f"Message {index} parts a tool call from its result.")
        for call in message.get("tool_calls", ()):
            if not call.get("id") or call["id"] in seen:
                raise InvalidRequest(f"Message {index} has a tool call whose id is missing or already used.")
            seen.add(call["id"])
            awaited.add(call["id"])
    if awaited:
        raise InvalidRequest("The last tool call has no result.")
