"""Empties the in-process caches of every web and worker process.

With Redis there can be many processes. Each watches one key there, and empties its caches when the value changes.
"""

import os
import threading
import time
import uuid
from contextlib import suppress
from functools import cache as once

from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from customers.holdings import registry

KEY = "privacy:caches-emptied"
POLL_SECONDS = 1


def empty_everywhere() -> None:
    cache.set(KEY, uuid.uuid4().hex, None)
    _empty_here()


def watch() -> None:
    if settings.REDIS_URL:
        _start_watching(os.getpid())


@once
def _start_watching(_process: int) -> None:
    threading.Thread(target=_watch, name="privacy-caches", daemon=True).start()


def _watch() -> None:
    seen = None
    while True:
        with suppress(RedisError):
            if (latest := cache.get(KEY)) != seen:
                _empty_here()
                seen = latest
        time.sleep(POLL_SECONDS)


def _empty_here() -> None:
    for clear in registry.process_caches:
        clear()
