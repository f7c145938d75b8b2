"""The configured model, loaded once a process, and the vectors of the last few texts."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from django.conf import settings

from language.embeddings.base import Encoded, Model, ModelUnavailable
from language.embeddings.local import LocalModel
from language.embeddings.remote import RemoteModel

logger = logging.getLogger(__name__)

RECENT_TOKENS = 8192  # 1.5 kB each
TEXTS_AT_ONCE = 256
VECTORS_AHEAD = 8192  # 1.5 kB each, held only until they are embedded

_lock = threading.Lock()
_models: dict[tuple[str, ...], Model] = {}
_recent: LRUCache[bytes, Encoded] = LRUCache(RECENT_TOKENS, getsizeof=lambda each: max(len(each.offsets), 8))
_ahead: LRUCache[bytes, np.ndarray] = LRUCache(VECTORS_AHEAD)
_reported: dict[str, str] = {}


def model_name() -> str:
    """The name to record beside a vector: only vectors of the same name can be compared. Empty if turned off."""
    model = _configured()
    return model.name if model else ""


def prepare() -> bool:
    """Download, convert and load the model if need be, and say whether it works. Nothing else downloads."""
    if (model := _configured()) is None:
        return False
    try:
        model.prepare()
    except ModelUnavailable as error:
        _report(model, error)
        return False
    return True


def embed(texts: Sequence[str], *, keep: bool = False) -> np.ndarray | None:
    """A unit float32 row for each text, or None while there is no model."""
    if (model := _configured()) is None:
        return None
    with _lock:
        vectors = {text: _ahead.pop(key) for text in texts if _ahead and (key := _key(model, text)) in _ahead}
    missing = [text for text in texts if text not in vectors]
    for start in range(0, len(missing), TEXTS_AT_ONCE):
        batch = missing[start : start + TEXTS_AT_ONCE]
        if (encoded := encode(batch, keep=keep)) is None:
            return None
        vectors |= {text: each.vector for text, each in zip(batch, encoded, strict=True)}
    return np.stack([vectors[text] for text in texts]) if texts else np.empty((0, 0), dtype=np.float32)


def embed_one(text: str) -> np.ndarray | None:
    """The vector of a message, which is read-only and kept a while."""
    encoded = encode([text])
    return encoded[0].vector if encoded else None


def encode(texts: Sequence[str], *, keep: bool = True) -> list[Encoded] | None:
    """Vectors with token states. With `keep`, they are held a while, so that all who read a message share one pass."""
    if (model := _configured()) is None:
        return None
    with _lock:
        known = {text: found for text in texts if (found := _recent.get(_key(model, text)))}
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    try:
        fresh = dict(zip(missing, _encode(model, missing), strict=True)) if missing else {}
    except ModelUnavailable as error:
        _report(model, error)
        return None
    if keep:
        with _lock:
            _recent.update({_key(model, text): each for text, each in fresh.items()})
    known |= fresh
    return [known[text] for text in texts]


def encode_ahead(texts: Sequence[str]) -> list[Encoded] | None:
    """Token states for a history that is about to be embedded: its vectors wait for `embed`, which saves a pass."""
    if (model := _configured()) is None or (encoded := encode(texts, keep=False)) is None:
        return None
    with _lock:
        _ahead.update({_key(model, text): each.vector for text, each in zip(texts, encoded, strict=True)})
    return encoded


def gives_states() -> bool:
    """Whether `encode` has token states now: the model is a local one, and it works."""
    if not isinstance(model := _configured(), LocalModel):
        return False
    try:
        model.load()
    except ModelUnavailable as error:
        _report(model, error)
        return False
    return True


def forget_cached() -> None:
    """Drop the kept vectors: a vector says something of its text, so erasure must reach them too."""
    with _lock:
        _recent.clear()
        _ahead.clear()


def _configured() -> Model | None:
    name, url, key = settings.EMBEDDING_MODEL, settings.EMBEDDING_BASE_URL, settings.EMBEDDING_API_KEY
    if name.lower() in ("", "none"):
        return None
    choice = (name, url, key, str(settings.CACHE_DIR))
    with _lock:
        if choice not in _models:
            _models[choice] = RemoteModel(name, url, key) if url else LocalModel(name, Path(settings.CACHE_DIR))
        return _models[choice]


def _encode(model: Model, texts: list[str]) -> list[Encoded]:
    encoded = model.encode([text.encode(errors="replace").decode() for text in texts])  # No lone surrogates.
    _reported.pop(model.name, None)
    return [replace(each, vector=_unit(each.vector)) for each in encoded]


def _unit(vector: np.ndarray) -> np.ndarray:
    unit = (vector / max(float(np.linalg.norm(vector)), 1e-9)).astype(np.float32)
    unit.flags.writeable = False
    return unit


def _key(model: Model, text: str) -> bytes:
    return hashlib.blake2b(f"{model.name}\0{text}".encode(errors="replace"), digest_size=16).digest()


def _report(model: Model, error: ModelUnavailable) -> None:
    if _reported.get(model.name) != str(error):
        _reported[model.name] = str(error)
        logger.warning("The embedding model %s is unavailable: %s. Search goes by words until then.", model.name, error)
