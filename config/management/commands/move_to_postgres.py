from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError

from config import startup, storage
from customers.models import AuditEvent, Customer
from shop.articles.models import Article
from shop.models import Order


class Command(BaseCommand):
    help = "Copies the embedded database in DATA_DIR into the empty PostgreSQL database at DATABASE_URL."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        if not settings.DATABASE_URL:
            raise CommandError("Set DATABASE_URL to the PostgreSQL database to move to.")
        if not storage.embedded_file().exists():
            raise CommandError(f"There is no embedded database in {settings.DATA_DIR}.")
        startup.reach_database()
        with storage.sole_user():
            call_command("migrate", verbosity=0, interactive=False)
            if any(model._base_manager.exists() for model in (Customer, Order, Article, User, AuditEvent)):
                raise CommandError("The PostgreSQL database is in use. Move into an empty one.")
            rows = storage.copy_to_postgres()
        self.stdout.write(
            f"Moved {rows} rows and read each back. Once you are satisfied, delete {storage.embedded_file()}: "
            "later erasures do not reach it."
        )
