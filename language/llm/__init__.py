"""The client for any OpenAI-compatible endpoint."""

from language.llm.client import available, complete, configured, reply_limit
from language.llm.completion import Call, Completion, Usage
from language.llm.errors import ContextOverflow, InvalidRequest, LLMError
from language.llm.probing import probe
from language.llm.small_jobs import complete_json

__all__ = [
    "Call",
    "Completion",
    "ContextOverflow",
    "InvalidRequest",
    "LLMError",
    "Usage",
    "available",
    "complete",
    "complete_json",
    "configured",
    "probe",
    "reply_limit",
]
