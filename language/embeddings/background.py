"""Training with a remote model takes hundreds of requests, any of which may be throttled. No turn waits for it."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings

from language.embeddings import remote
from language.embeddings.provider import model_name

T = TypeVar("T")
RETRY_SECONDS = 60
logger = logging.getLogger(__name__)

_guard = threading.Lock()
_results: dict[tuple[Callable[[str], Any], str], Any] = {}
_attempts: dict[tuple[Callable[[str], Any], str], threading.Thread] = {}


def when_trained(train: Callable[[str], T], wait: float = 0) -> T | None:
    """`train(model_name())`, or None while it is not ready. `train` caches its own result, and raises if it fails.

    With a local model it is simply called. With a remote one it runs on another thread, for which this waits only
    `wait` seconds, and a failed run is repeated a minute later at the earliest.
    """
    if not settings.EMBEDDING_BASE_URL:
        return train(model_name())
    key = (train, model_name())
    if key not in _results:
        with _guard:
            if key not in _attempts:
                _attempts[key] = threading.Thread(target=_train, args=key, name="training", daemon=True)
                _attempts[key].start()
            attempt = _attempts[key]
        attempt.join(wait)
    return _results.get(key)


def _train(train: Callable[[str], Any], model: str) -> None:
    remote.patient.set(True)
    try:
        _results[train, model] = train(model)
    except Exception as error:
        logger.warning("Training with %s failed (%s), and will be tried again.", model, type(error).__name__)
        time.sleep(RETRY_SECONDS)
        with _guard:
            del _attempts[train, model]
