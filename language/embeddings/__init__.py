"""Sentence embeddings, from a local model or an endpoint. With no model at hand, every vector is None."""

from language.embeddings.background import when_trained
from language.embeddings.base import Encoded
from language.embeddings.provider import (
    embed,
    embed_one,
    encode,
    encode_ahead,
    forget_cached,
    gives_states,
    model_name,
    prepare,
)

__all__ = [
    "Encoded",
    "embed",
    "embed_one",
    "encode",
    "encode_ahead",
    "forget_cached",
    "gives_states",
    "model_name",
    "prepare",
    "when_trained",
]
