"""The configured model, loaded once a process, and the vectors of the last few texts."""

import hashlib
import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from django.conf import settings

from language.embeddings.base import Model, ModelUnavailable
from language.embeddings.local import LocalModel
from language.embeddings.remote import RemoteModel

logger = logging.getLogger(__name__)

RECENT_VECTORS = 512

_lock = threading.Lock()
_models: dict[tuple[str, ...], Model] = {}
_recent: OrderedDict[bytes, np.ndarray] = OrderedDict()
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


def embed(texts: Sequence[str]) -> np.ndarray | None:
    """A unit float32 row for each text, or None while there is no model."""
    if (model := _configured()) is None:
        return None
    if not texts:
        return np.empty((0, 0), dtype=np.float32)
    known = [_recent.get(_key(model, text)) for text in texts]
    missing = list(dict.fromkeys(text for text, row in zip(texts, known, strict=True) if row is None))
    try:
        fresh = dict(zip(missing, _encode(model, missing), strict=True)) if missing else {}
    except ModelUnavailable as error:
        _report(model, error)
        return None
    return np.stack([fresh[text] if row is None else row for text, row in zip(texts, known, strict=True)])


def embed_one(text: str) -> np.ndarray | None:
    """Like `embed`, but the read-only vector is kept a while, so that all who read one message share the work."""
    if (model := _configured()) is None or (rows := embed([text])) is None:
        return None
    vector, key = rows[0], _key(model, text)
    vector.flags.writeable = False
    with _lock:
        _recent[key] = vector
        _recent.move_to_end(key)
        if len(_recent) > RECENT_VECTORS:
            _recent.popitem(last=False)
    return vector


def forget_cached() -> None:
    """Drop the kept vectors: a vector says something of its text, so erasure must reach them too."""
    with _lock:
        _recent.clear()


def _configured() -> Model | None:
    name, url, key = settings.EMBEDDING_MODEL, settings.EMBEDDING_BASE_URL, settings.EMBEDDING_API_KEY
    if name.lower() in ("", "none"):
        return None
    choice = (name, url, key, str(settings.CACHE_DIR))
    with _lock:
        if choice not in _models:
            _models[choice] = RemoteModel(name, url, key) if url else LocalModel(name, Path(settings.CACHE_DIR))
        return _models[choice]


def _encode(model: Model, texts: list[str]) -> np.ndarray:
    rows = model.encode([text.encode(errors="replace").decode() for text in texts])  # No lone surrogates.
    _reported.pop(model.name, None)
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)).astype(np.float32)


def _key(model: Model, text: str) -> bytes:
    return hashlib.blake2b(f"{model.name}\0{text}".encode(errors="replace"), digest_size=16).digest()


def _report(model: Model, error: ModelUnavailable) -> None:
    if _reported.get(model.name) != str(error):
        _reported[model.name] = str(error)
        logger.warning("The embedding model %s is unavailable: %s. Search goes by words until then.", model.name, error)
