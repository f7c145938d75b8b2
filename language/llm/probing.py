"""What `doctor` asks of the endpoint: everything that a turn and a background job will."""

from django.conf import settings
from pydantic import BaseModel

from language.llm.client import complete, reply_limit
from language.llm.errors import LLMError
from language.llm.small_jobs import complete_json

TOOL = {"name": "ping", "description": "Tests the connection.", "parameters": {"type": "object", "properties": {}}}
FRAMING_TOKENS = 200


class Colour(BaseModel):
    colour: str


def probe() -> None:
    """A tool round of a turn's full size, then a small job. Raises LLMError, saying how to mend what fails."""
    _tool_round()
    try:
        complete_json("Name the colour.", "The door is red.", Colour)
    except LLMError as error:
        failure = LLMError(f"Turns work, but background jobs (LLM_SMALL_MODEL) do not. {error}", error.code)
        failure.provider_said = error.provider_said
        raise failure from None


def _tool_round() -> None:
    size = settings.CONTEXT_TOKENS - reply_limit() - FRAMING_TOKENS
    messages = [
        {"role": "system", "content": "Use your tool once, then say what it returned."},
        {"role": "user", "content": "word " * size + "\nCall ping."},
    ]
    tools = [{"type": "function", "function": TOOL}]
    first = complete(messages, tools=tools, temperature=0)
    # Ollama cuts a request down to its window without an error; only the usage shows it.
    if first.usage and 0 < first.usage.prompt < size * 0.9:
        raise LLMError(
            f"The endpoint read {first.usage.prompt} of {size} tokens and silently dropped the rest: "
            "widen its window (Ollama: OLLAMA_CONTEXT_LENGTH) or lower CONTEXT_TOKENS.",
            "truncated",
        )
    if "<tool_call>" in first.text:
        raise LLMError("The server left the tool call in the text: give it a tool-call parser that fits.", "no_tools")
    # llama.cpp leaves the tools out, also without an error, if the model's chat template has no place for them.
    if not first.calls:
        raise LLMError(
            "The model answers but did not call a tool when told to: choose an LLM_MODEL that can.", "no_tools"
        )
    for number, call in enumerate(first.calls):
        call.id = call.id or f"call_{number}"
    results = [{"role": "tool", "tool_call_id": call.id, "content": "pong"} for call in first.calls]
    second = complete([*messages, first.message(), *results], tools=tools, temperature=0)
    if not second.text and not second.calls:
        raise LLMError(
            "The model said nothing after its tool call: check the server's reasoning parser, or turn thinking off.",
            "malformed",
        )
    if settings.LLM_DRAFTS and (first.reasoned_unannounced or second.reasoned_unannounced):
        raise LLMError(
            "The endpoint writes its reasoning into the text with no opening tag, so drafts would show it: "
            "unset LLM_DRAFTS, or give the server a reasoning parser.",
            "reasoning",
        )
