"""Where data lives: the embedded stack by default, services when DATABASE_URL and REDIS_URL are set."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from config.databases.postgresql import WatchedConnection

from .environment import setting

BASE_DIR = Path(__file__).resolve().parents[2]
_usual_data_dir = BASE_DIR / "data" if (BASE_DIR / "manage.py").exists() else platformdirs.user_data_path("regulars")
DATA_DIR = Path(
    setting("DATA_DIR", "", "Database, keys and uploads. Unset: `data/` in a clone, else the user's data folder.")
    or _usual_data_dir
).resolve()
CACHE_DIR = Path(
    setting("CACHE_DIR", "", "The converted model, tokenizer and classifier. Unset: the user's cache folder.")
    or platformdirs.user_cache_path("regulars")
)
DATABASE_URL = setting("DATABASE_URL", "", "PostgreSQL with pgvector, as `postgres://user:password@host/name`.")
DATABASE_POOL_SIZE = setting("DATABASE_POOL_SIZE", 20, "The most PostgreSQL connections that one process opens.")
REDIS_URL = setting("REDIS_URL", "", "Redis, as `redis://host/0`. Celery's broker uses the next database number.")

DATABASES: dict[str, dict[str, Any]]
if DATABASE_URL:
    if not DATABASE_URL.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "DATABASE_URL must start with postgres://. Leave it unset for the embedded database."
        )
    DATABASES = {"default": environ.Env.db_url_config(DATABASE_URL) | {"CONN_HEALTH_CHECKS": True}}
    DATABASES["default"].setdefault("OPTIONS", {}).update(
        connect_timeout=5,
        pool={"min_size": 1, "max_size": DATABASE_POOL_SIZE, "timeout": 10, "connection_class": WatchedConnection},
    )
else:
    DATABASES = {
        "default": {
            "ENGINE": "config.databases.sqlite",
            "NAME": DATA_DIR / "regulars.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"


def plain_key(key: str, prefix: str, version: int) -> str:
    return key


def _broker_url(cache_url: str) -> str:
    """Clearing the cache empties its whole Redis database, so the broker has another."""
    parts = urlsplit(cache_url)
    number = parts.path.strip("/") or "0"
    if parts.scheme not in ("redis", "rediss") or not number.isdigit():
        raise ImproperlyConfigured("REDIS_URL must look like redis://host:6379/0.")
    # Unlike the cache's client, Celery's accepts any certificate unless it is told otherwise.
    tls = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} if parts.scheme == "rediss" else {}
    query = tls | dict(parse_qsl(parts.query))
    if query.get("ssl_cert_reqs") == "none":
        query["ssl_check_hostname"] = "false"
    return parts._replace(path=f"/{int(number) + 1}", query=urlencode(query)).geturl()


_LOCAL_CACHE = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "KEY_FUNCTION": plain_key}
CACHES: dict[str, dict[str, Any]] = {
    "default": _LOCAL_CACHE | {"LOCATION": "default", "OPTIONS": {"MAX_ENTRIES": 2000}},
    "limits": _LOCAL_CACHE | {"LOCATION": "limits", "OPTIONS": {"MAX_ENTRIES": 20000}},
}
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CACHES["default"] = {
        "BACKEND": "django_redis.cache.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_FUNCTION": plain_key,
        "OPTIONS": {
            "REDIS_CLIENT_CLASS": "jobs.redis_client.SkippableRedis",
            "SERIALIZER": "django_redis.serializers.json.JSONSerializer",
            "SOCKET_CONNECT_TIMEOUT": 0.5,
            "SOCKET_TIMEOUT": 1,
        },
    }
    CELERY_BROKER_URL = _broker_url(REDIS_URL)
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 0.5, "socket_timeout": 2}
else:
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.1}

CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "jobs.pool:ThreadsByQueue"  # threads, for one copy of the embedding model a worker
CELERY_WORKER_CONCURRENCY = setting("WORKER_THREADS", 3, "Jobs that one worker runs at a time from each queue.")
# No limit. In memory, a full prefetch stalls for seconds. On Redis, an acknowledgement that fails during an outage
# never frees its place, and a worker with no place left stops listening for good.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # the schedule is in the code, so no file is kept
