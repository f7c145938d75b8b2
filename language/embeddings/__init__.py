"""Sentence embeddings, from a local model or an endpoint. With no model at hand, every vector is None."""

from language.embeddings.provider import embed, embed_one, forget_cached, model_name, prepare

__all__ = ["embed", "embed_one", "forget_cached", "model_name", "prepare"]
