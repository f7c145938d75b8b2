"""Put a streamed answer together from its chunks."""

import re
from dataclasses import dataclass, field
from typing import Any

# Some servers leave a model's reasoning in the text, between these tags.
THINKING = re.compile(r"<think>.*?(?:</think>|\Z)|\A(?:(?!<think>).)*?</think>", re.DOTALL)


@dataclass(frozen=True)
class Usage:
    prompt: int
    completion: int
    cached: int | None = None


@dataclass
class Call:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class Completion:
    """`reasoning` is for sending back within one tool loop, as DeepSeek demands, and never for storing."""

    content: str = field(default="", repr=False)
    reasoning: str = field(default="", repr=False)
    calls: list[Call] = field(default_factory=list)
    finish_reason: str | None = None
    usage: Usage | None = None
    _by_index: dict[int, Call] = field(default_factory=dict, repr=False)

    @property
    def text(self) -> str:
        return (THINKING.sub("", self.content) if "think>" in self.content else self.content).lstrip()

    def add(self, chunk: dict[str, Any]) -> None:
        """Take in one chunk. The one with the usage has no choices, and may never come."""
        self.usage = _usage(chunk.get("usage") or {}) or self.usage
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            self.content += _storable(delta.get("content") or "")
            self.reasoning += _storable(delta.get("reasoning_content") or "")
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            for part in delta.get("tool_calls") or []:
                self._add_to_call(part)

    def _add_to_call(self, part: dict[str, Any]) -> None:
        index, call_id = part.get("index") or 0, _storable(part.get("id") or "")
        call = self._by_index.get(index)
        # Some servers give every parallel call the same index, or none: a new id is a new call.
        if call is None or (call_id and call.id and call_id != call.id):
            call = self._by_index[index] = Call()
            self.calls.append(call)
        function = part.get("function") or {}
        call.id = call_id or call.id
        call.name = _storable(function.get("name") or call.name)
        call.arguments += _storable(function.get("arguments") or "")


def _usage(reported: dict[str, Any]) -> Usage | None:
    if reported.get("prompt_tokens") is None:
        return None
    details = reported.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens", reported.get("prompt_cache_hit_tokens"))
    return Usage(
        prompt=max(0, int(reported["prompt_tokens"])),
        completion=max(0, int(reported.get("completion_tokens") or 0)),
        cached=None if cached is None else max(0, int(cached)),
    )


def _storable(text: str) -> str:
    """PostgreSQL refuses NUL, and a lone surrogate breaks both databases."""
    return text.replace("\0", "").encode(errors="replace").decode()
