"""The context budget, the model endpoint and metrics."""

from config.settings.environment import setting

CONTEXT_TOKENS = setting("CONTEXT_TOKENS", 4096, "The budget of one request, tools and reply included; at least 2048.")
TOKENIZER_URL = setting(
    "TOKENIZER_URL",
    "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken",
    "Where tiktoken's cl100k_base vocabulary is fetched from, once.",
)

LLM_BASE_URL = setting("LLM_BASE_URL", "", "An OpenAI-compatible endpoint. Empty: the built-in planner answers.")
LLM_MODEL = setting("LLM_MODEL", "", "The model that plans turns.")
LLM_API_KEY = setting("LLM_API_KEY", "", "The endpoint's key, if it wants one.")
LLM_SMALL_MODEL = setting("LLM_SMALL_MODEL", "", "A cheaper model for extraction and summaries. Empty: LLM_MODEL.")
LLM_DEADLINE_SECONDS = setting("LLM_DEADLINE_SECONDS", 30.0, "How long a turn may wait for the model, in all.")
LLM_INPUT_PRICE = setting("LLM_INPUT_PRICE", 0.0, "The price of a million prompt tokens, for the cost in traces.")
LLM_CACHED_PRICE = setting("LLM_CACHED_PRICE", LLM_INPUT_PRICE, "The price of a million cached prompt tokens.")
LLM_OUTPUT_PRICE = setting("LLM_OUTPUT_PRICE", 0.0, "The price of a million reply tokens.")

METRICS_TOKEN = setting("METRICS_TOKEN", "", "The bearer token that opens /metrics. Empty: there is no such page.")
