"""The client for any OpenAI-compatible endpoint."""

from language.llm.client import complete, configured
from language.llm.completion import Call, Completion, Usage
from language.llm.errors import ContextOverflow, InvalidRequest, LLMError
from language.llm.small_jobs import complete_json, probe

__all__ = [
    "Call",
    "Completion",
    "ContextOverflow",
    "InvalidRequest",
    "LLMError",
    "Usage",
    "complete",
    "complete_json",
    "configured",
    "probe",
]
