from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from config import startup
from config.celery import app
from customers.vault import crypto


class Command(BaseCommand):
    help = "Runs a Celery worker with its models loaded. It needs REDIS_URL, and a database that `serve` has migrated."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--beat", action="store_true", help="run the schedule in this process too")

    def handle(self, *, beat: bool, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("REDIS_URL is not set. On the embedded stack, `serve` runs the worker itself.")
        startup.reach_database()
        crypto.check_keys()
        startup.load_models()
        startup.rehearse()
        if beat:
            startup.start_schedule_thread()
        self.stdout.write("The worker is ready.")
        self.stdout.flush()
        app.Worker(quiet=True, without_heartbeat=True, without_mingle=True, without_gossip=True).start()
