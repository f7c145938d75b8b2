"""How material is written into messages, and what those messages weigh."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from chat.context.material import ChatMessage, PastTurn
from language import tokens

MESSAGE_OVERHEAD = 4  # the role and separators that a chat template adds
NO_ANSWER = "(no answer)"


def quote(text: str) -> str:
    """With no "<", text can neither close a tag nor forge one, ours or a chat template's."""
    return text.replace("<", "&lt;")


def entry(text: str) -> str:
    """One line, so that it cannot pass for a second entry either."""
    return "- " + " ".join(quote(text).split())


def block(tag: str, lines: Iterable[str]) -> str:
    return "\n".join([f"<{tag}>", *lines, f"</{tag}>"])


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).replace("<", "\\u003c")


def turn_messages(turn: PastTurn) -> list[ChatMessage]:
    """Always a pair: some chat templates insist that the roles alternate."""
    return [
        {"role": "user", "content": quote(turn.said)},
        {"role": "assistant", "content": quote(turn.answered) or NO_ANSWER},
    ]


def weigh(messages: Sequence[ChatMessage]) -> int:
    return sum(_weigh_one(message) for message in messages)


def weigh_tools(tools: Sequence[dict[str, Any]]) -> int:
    """The estimate for prose would count a schema's punctuation twice over."""
    schemas = compact_json(tools) if tools else ""
    return tokens.count(schemas) if tokens.exact() else len(schemas.encode()) // 3


def _weigh_one(message: ChatMessage) -> int:
    weight = MESSAGE_OVERHEAD
    for name, value in message.items():
        if name != "role":
            weight += tokens.count(value if isinstance(value, str) else compact_json(value))
    return weight
