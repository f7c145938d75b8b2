from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from customers.vault import keys, rotation


class Command(BaseCommand):
    help = "Encrypts everything in the vault again under a new key. The product can stay running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--retire-old",
            action="store_true",
            help="Afterwards remove the earlier keys. Older backups can then be read only with their own key file.",
        )

    def handle(self, *args: Any, retire_old: bool, **options: Any) -> None:
        try:
            count = rotation.rotate(retire_old=retire_old)
        except keys.VaultKeyError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Values encrypted under the new key: {count}. Back up {keys.path()} now.")
