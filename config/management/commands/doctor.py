from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from redis import RedisError

from config import health, startup, storage
from customers.vault import crypto
from jobs.models import Job
from jobs.tasks import PULSE_KEY, worker_is_alive
from language import embeddings, llm, tokens
from sessions_app import mail


class Unwell(Exception):
    """Says what is wrong and how to mend it."""


class Degraded(Unwell):
    """Regulars runs, but less well."""


def database() -> str:
    try:
        startup.reach_database()
        executor = MigrationExecutor(connection)
    except DatabaseError as error:
        raise Unwell(f"{str(error).splitlines()[0]}. Check DATABASE_URL, and that PostgreSQL is running.") from None
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise Unwell("Its tables are missing or old. Run `migrate`, or start `serve`.")
    crypto.check_keys()
    return f"{connection.display_name}, migrated; the vault's key fits"


def disk() -> str:
    state = health.disk_state()
    if state == "full":
        raise Unwell(f"Nothing can be written in {settings.DATA_DIR}. Make room there, or check DATA_DIR.")
    if state == "low":
        raise Degraded(f"Less than {health.LOW_DISK_BYTES // 2**20} MB is free in {settings.DATA_DIR}.")
    return "has room"


def redis() -> str:
    if not settings.REDIS_URL:
        return "not used: the cache and the broker are in the server's memory"
    try:
        cache.get(PULSE_KEY)
    except RedisError as error:
        raise Unwell(f"{error} Check REDIS_URL, and that Redis is running.") from None
    return "answers"


def worker() -> str:
    try:
        alive = _worker_is_alive()
        startup.reach_database()
        waiting, parked = Job.objects.due().count(), Job.objects.filter(parked=True).count()
    except (RedisError, DatabaseError):
        raise Unwell("Cannot tell. Mend the above first.") from None
    if not alive:
        raise Unwell(f"None is running. Start `{'worker --beat' if settings.REDIS_URL else 'serve'}`.")
    if parked:
        raise Degraded(f"{parked} jobs have failed for good. See why, and retry them, under Jobs in the admin.")
    return f"running, with {waiting} jobs due"


def _worker_is_alive() -> bool:
    if settings.REDIS_URL:
        return worker_is_alive()
    if settings.DATABASE_URL:
        return True  # it runs inside each `serve`, which leaves no mark to look for
    try:
        with storage.sole_user():
            return False
    except CommandError:
        return True


def embedding_model() -> str:
    if not embeddings.prepare():
        if settings.EMBEDDING_BASE_URL and embeddings.model_name():
            raise Unwell("It failed, for the reason above. Check EMBEDDING_BASE_URL, its key and EMBEDDING_MODEL.")
        raise Degraded("None is loaded, so search is by words alone. Check EMBEDDING_MODEL, then run `prepare_models`.")
    return str(embeddings.model_name())


def tokenizer() -> str:
    tokens.prepare()
    if not tokens.exact():
        raise Degraded(
            "Tokens are cautiously estimated. Run `prepare_models` with internet access, or see docs/context.md."
        )
    return "tiktoken"


def endpoint() -> str:
    if not llm.configured():
        if settings.LLM_BASE_URL or settings.LLM_MODEL:
            raise Degraded("Not used, because only one of LLM_BASE_URL and LLM_MODEL is set.")
        return "not used: the built-in reader answers"
    try:
        llm.probe()
    except llm.LLMError as error:
        said = (
            error.provider_said.replace(settings.LLM_API_KEY, "[key]") if settings.LLM_API_KEY else error.provider_said
        )
        raise Unwell(f"{error} The cause given: {said[:500]}" if said else str(error)) from None
    return f"{settings.LLM_MODEL} completes a tool round and a background job"


def email() -> str:
    if not mail.configured():
        return "not set: without EMAIL_URL, customers who have left are not told of replies"
    try:
        return mail.check()
    except mail.Unreachable as error:
        raise Unwell(str(error)) from None


CHECKS: list[Callable[[], str]] = [database, disk, redis, worker, embedding_model, tokenizer, endpoint, email]


class Command(BaseCommand):
    help = "Checks each part that Regulars relies on, and says how to mend it."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        failures = 0
        for check in CHECKS:
            try:
                verdict, detail = "ok", check()
            except Degraded as problem:
                verdict, detail = "warning", str(problem)
            except (Unwell, ImproperlyConfigured) as problem:
                verdict, detail = "FAILED", str(problem)
                failures += 1
            self.stdout.write(f"{verdict:8}{check.__name__.replace('_', ' '):17}{detail}")
        if failures:
            raise CommandError(f"{failures} of {len(CHECKS)} checks failed.")
