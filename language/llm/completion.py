"""Put a streamed answer together from its chunks."""

import re
from dataclasses import dataclass, field
from typing import Any

# Some servers leave a model's reasoning in the text, between these tags.
OPENING, CLOSING = re.compile("<(?:think|thinking|thought)>"), re.compile("</(?:think|thinking|thought)>")
HALF_A_TAG = re.compile(r"</?[a-z]{0,8}\Z")
NORMAL_ENDS = ("stop", "tool_calls", "function_call", "end_turn", "stop_sequence", "eos", "eos_token")
MESSAGE_FIELDS = {"role", "content", "tool_calls", "function_call", "refusal", "annotations", "index"}
CALL_FIELDS = {"index", "id", "type", "function"}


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
    attached: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass
class Completion:
    """`attached`, here and on each call, is what else the provider sent: reasoning and signatures.

    It goes back with the message within one tool loop, as DeepSeek and Gemini demand, and is never stored.
    """

    content: str = field(default="", repr=False)
    attached: dict[str, Any] = field(default_factory=dict, repr=False)
    calls: list[Call] = field(default_factory=list)
    finish_reason: str | None = None
    usage: Usage | None = None
    _by_index: dict[int, Call] = field(default_factory=dict, repr=False)

    @property
    def text(self) -> str:
        """Without reasoning: what follows the last closing tag, up to any opening one."""
        return OPENING.split(CLOSING.split(self.content)[-1])[0].lstrip()

    @property
    def draft(self) -> str:
        """The text so far, less what may be the start of a tag."""
        return HALF_A_TAG.sub("", self.text)

    @property
    def reasoned(self) -> bool:
        apart = any(value for name, value in self.attached.items() if name.startswith("reasoning"))
        return apart or self.text != self.content.lstrip()

    @property
    def reasoned_unannounced(self) -> bool:
        """The chat template opened the tag, so until it closed the reasoning looked like a reply."""
        return bool(CLOSING.search(self.content)) and not OPENING.search(self.content)

    def message(self) -> dict[str, Any]:
        """As it goes back to the provider, before the results of its calls."""
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments or "{}"}}
            | call.attached
            for call in self.calls
        ]
        return {"role": "assistant", "content": self.text} | ({"tool_calls": calls} if calls else {}) | self.attached

    def add(self, chunk: dict[str, Any]) -> None:
        """Take in one chunk. The one with the usage has no choices, and may never come."""
        self.usage = _usage(chunk.get("usage") or {}) or self.usage
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            self.content += _storable(delta.get("content") or "")
            _attach(self.attached, {name: value for name, value in delta.items() if name not in MESSAGE_FIELDS})
            if choice.get("finish_reason") and self.finish_reason in (None, *NORMAL_ENDS):
                self.finish_reason = choice["finish_reason"].lower()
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
        _attach(call.attached, {name: value for name, value in part.items() if name not in CALL_FIELDS})


def _attach(attached: dict[str, Any], more: dict[str, Any]) -> None:
    """Reasoning and lists come in pieces. DeepSeek wants its reasoning back even when that is empty."""
    for name, value in more.items():
        if name in ("reasoning_content", "reasoning") and isinstance(value, str | None):
            attached[name] = attached.get(name, "") + _storable(value or "")
        elif isinstance(value, list):
            attached[name] = attached.get(name, []) + value
        elif isinstance(value, dict):
            _attach(attached.setdefault(name, {}), value)
        elif value is not None:
            attached[name] = value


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
