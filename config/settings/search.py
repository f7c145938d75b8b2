"""The embedding model, and search over memory and help articles."""

from config.settings.environment import setting

EMBEDDING_MODEL = setting(
    "EMBEDDING_MODEL",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "A BERT sentence model's hub name or folder, or its name at EMBEDDING_BASE_URL; `none` for search by words alone.",
)
EMBEDDING_BASE_URL = setting(
    "EMBEDDING_BASE_URL", "", "An OpenAI-compatible endpoint that computes embeddings in place of a local model."
)
EMBEDDING_API_KEY = setting("EMBEDDING_API_KEY", "", "The key for EMBEDDING_BASE_URL.")
RECALL_MESSAGES = setting("RECALL_MESSAGES", 20_000, "How many of a customer's latest messages recall searches.")
RECALL_CACHE_ROWS = setting(
    "RECALL_CACHE_ROWS", 30_000, "How many messages and memories each process keeps ready for recall, at 2 kB each."
)
