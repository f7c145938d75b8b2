"""Rate limits, counted in Redis for all processes and in this process too, so that they hold when Redis is down."""

import hashlib
from contextlib import suppress

from django.conf import settings
from django.core.cache import BaseCache, caches
from redis import RedisError


def allow(key: str, limit: int, seconds: int) -> bool:
    """Counts one attempt, and says whether it is within `limit` for the `seconds` since the first."""
    name = f"limit:{hashlib.sha256(key.encode()).hexdigest()[:32]}"
    count = _count(caches["limits"], name, seconds)
    if settings.REDIS_URL:
        with suppress(RedisError):
            count = max(count, _count(caches["default"], name, seconds))
    return count <= limit


def _count(cache: BaseCache, name: str, seconds: int) -> int:
    try:
        return cache.incr(name)
    except ValueError:
        return 1 if cache.add(name, 1, seconds) else cache.incr(name)
