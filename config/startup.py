"""What a process does before it takes requests or jobs."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from celery.beat import Service
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.utils import timezone

from chat.readers.builtin import clauses, mentions
from chat.understanding import guessing
from config.celery import app
from customers.vault import crypto
from language import embeddings, lexical, pii, tokens
from memory import extraction, promises
from privacy.erasure import replay_ledger
from shop.catalogue import search

MIGRATION_LOCK = 7_318_204


def open_database() -> None:
    """Migrates, checks that the vault's key fits, and erases again anybody whom a restored backup brought back."""
    with _alone():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    crypto.check_keys()
    replay_ledger()


def load_models() -> None:
    """Fetches and converts what is missing, and loads it, so that the first customer does not wait."""
    embeddings.prepare()
    tokens.prepare()
    with ThreadPoolExecutor(1) as aside:  # Training the tagger leaves a core idle for much of its time.
        tagger = aside.submit(extraction.warm_up)
        guessing.warm_up()
        promises.warm_up()
        tagger.result()


def rehearse() -> None:
    """Patterns and dictionaries load on first use, which takes seconds. This is that use, in the background."""

    def read_samples() -> None:
        now = timezone.now()
        for text in ("Where are my shoes? I live in Leeds", "我的鞋到哪了？我住在杭州"):
            pii.find(text)
            extraction.read(text, now)
            clauses.split(text)
            mentions.find(text, {1: (text, ())})
            lexical.terms(text)
        with suppress(DatabaseError):  # The catalogue's index is built on first use too.
            search.names("shoes")
            search.described("shoes")
        connection.close()

    threading.Thread(target=read_samples, name="rehearsal", daemon=True).start()


def start_worker_thread() -> None:
    worker = app.WorkController(without_heartbeat=True, without_mingle=True, without_gossip=True)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()


def start_schedule_thread() -> None:
    beat = Service(app, max_interval=1, scheduler_cls=app.conf.beat_scheduler)
    threading.Thread(target=beat.start, name="schedule", daemon=True).start()


@contextmanager
def _alone() -> Iterator[None]:
    """Web processes that start together must not migrate together."""
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])


def reach_database() -> None:
    """Fails at once with the server's own reason, where the pool would wait and then only say that it timed out."""
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.Database.connect(**connection.get_connection_params()).close()  # type: ignore[attr-defined]
