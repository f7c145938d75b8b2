"""A Redis that has timed out is skipped until it answers again, so that only the first request waits for it."""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

import redis

PING_SECONDS = 1
logger = logging.getLogger(__name__)
_skipping = threading.Lock()


def skipped() -> bool:
    return _skipping.locked()


class SkippableRedis(redis.Redis):
    def execute_command(self, *args: Any, **options: Any) -> Any:
        if skipped():
            raise redis.ConnectionError("Redis timed out, and has not answered since.")
        try:
            return super().execute_command(*args, **options)
        except redis.TimeoutError:
            if _skipping.acquire(blocking=False):
                logger.warning("Redis timed out, and is skipped until it answers again")
                threading.Thread(target=self._wait_for_an_answer, name="redis-ping", daemon=True).start()
            raise

    def _wait_for_an_answer(self) -> None:
        try:
            while True:
                with suppress(redis.RedisError):
                    super().execute_command("PING")
                    return
                time.sleep(PING_SECONDS)
        finally:
            _skipping.release()
