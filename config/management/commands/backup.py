from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from config import storage


class Command(BaseCommand):
    help = "Copies the embedded database to a file, while the server runs. The keys are not in it."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        if settings.DATABASE_URL:
            raise CommandError("This backs up the embedded database. For PostgreSQL, use pg_dump.")
        if not storage.embedded_file().exists():
            raise CommandError(f"There is no database in {settings.DATA_DIR}.")
        if file.exists():
            raise CommandError(f"{file} exists. Choose another name.")
        try:
            storage.snapshot(storage.embedded_file(), file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        storage.check_backup(file)
        self.stdout.write(
            f"Wrote {file}. Keep {settings.DATA_DIR / 'keys'} and the erasure ledger too, in another place."
        )
