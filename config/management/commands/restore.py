import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connections

from config import startup, storage


class Command(BaseCommand):
    help = "Puts a backup in place of the embedded database. Anybody erased since then is erased again."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="give up the database that is there now")

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        if settings.DATABASE_URL:
            raise CommandError("This restores the embedded database. For PostgreSQL, use pg_restore.")
        storage.check_backup(file)
        database = storage.embedded_file()
        existed = database.exists()
        if existed and not replace:
            raise CommandError(f"{database} exists. Add --replace to give up what it holds.")
        with storage.sole_user(), tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
            previous = Path(folder) / "previous.sqlite3"
            storage.snapshot(database, previous)
            storage.snapshot(file, database)
            try:
                startup.open_database()
            except Exception:  # such as a key that does not fit the backup
                connections.close_all()
                storage.snapshot(previous, database) if existed else database.unlink()
                raise
        self.stdout.write("Restored. Erasures made since the backup are completed when the server starts.")
