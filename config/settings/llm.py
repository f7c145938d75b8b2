"""The context budget, the model endpoint and metrics."""

import json
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from config.settings.environment import setting


def _parameters(name: str, text: str) -> dict[str, Any]:
    try:
        parameters = json.loads(text or "{}")
    except ValueError:
        parameters = None
    if not isinstance(parameters, dict):
        raise ImproperlyConfigured(f"""{name} must be a JSON object, such as '{{"reasoning_effort": "none"}}'.""")
    if ours := parameters.keys() & {"model", "messages", "tools", "max_tokens", "max_completion_tokens"}:
        raise ImproperlyConfigured(
            f"{name} may not set {min(ours)}. The model is LLM_MODEL, and the reply's length is LLM_REPLY_TOKENS."
        )
    return parameters


CONTEXT_TOKENS = setting("CONTEXT_TOKENS", 4096, "The budget of one request, tools and reply included; at least 2048.")
TOKENIZER_URL = setting(
    "TOKENIZER_URL",
    "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken",
    "Where tiktoken's cl100k_base vocabulary is fetched from, once.",
)

LLM_BASE_URL = setting("LLM_BASE_URL", "", "An OpenAI-compatible endpoint. Empty: the built-in reader works alone.")
LLM_MODEL = setting("LLM_MODEL", "", "The model that reads messages and answers questions.")
LLM_API_KEY = setting("LLM_API_KEY", "", "The endpoint's key, if it wants one.")
LLM_SMALL_MODEL = setting("LLM_SMALL_MODEL", "", "A cheaper model for extraction and summaries. Empty: LLM_MODEL.")
LLM_PARAMETERS = _parameters(
    "LLM_PARAMETERS", setting("LLM_PARAMETERS", "", "A JSON object added to every request; `null` leaves one out.")
)
_small = setting("LLM_SMALL_PARAMETERS", "", "The same for LLM_SMALL_MODEL. Empty: LLM_PARAMETERS.")
LLM_SMALL_PARAMETERS = _parameters("LLM_SMALL_PARAMETERS", _small) if _small else None
LLM_REPLY_TOKENS = setting(
    "LLM_REPLY_TOKENS", 0, "The longest reply, reasoning included. 0: an eighth of CONTEXT_TOKENS, up to 2048."
)
if not 0 <= LLM_REPLY_TOKENS <= CONTEXT_TOKENS // 2:
    raise ImproperlyConfigured("LLM_REPLY_TOKENS must be between 0 and half of CONTEXT_TOKENS, which includes it.")
LLM_DRAFTS = setting(
    "LLM_DRAFTS", False, "Show a reply while it is written. Only for an endpoint that keeps reasoning out of the text."
)
LLM_DEADLINE_SECONDS = setting("LLM_DEADLINE_SECONDS", 30.0, "How long a turn may wait for the model, in all.")
LLM_INPUT_PRICE = setting("LLM_INPUT_PRICE", 0.0, "The price of a million prompt tokens, for the cost in traces.")
LLM_CACHED_PRICE = setting("LLM_CACHED_PRICE", LLM_INPUT_PRICE, "The price of a million cached prompt tokens.")
LLM_OUTPUT_PRICE = setting("LLM_OUTPUT_PRICE", 0.0, "The price of a million reply tokens.")

METRICS_TOKEN = setting("METRICS_TOKEN", "", "The bearer token that opens /metrics. Empty: there is no such page.")
