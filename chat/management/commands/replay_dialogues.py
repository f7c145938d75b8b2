from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from chat.replay import sandbox, scripts
from shop.models import ShopRules


class Command(BaseCommand):
    help = "Replay scripted dialogues against a throwaway copy of this shop's rules and articles."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "paths", nargs="*", type=Path, help="Dialogue files or folders; default: the built-in ones."
        )
        parser.add_argument("--show", action="store_true", help="Print every conversation, not only those that fail.")

    def handle(self, *args: Any, paths: list[Path], show: bool, **options: Any) -> None:
        paths = paths or [scripts.FOLDER]
        try:
            if not scripts.load(paths):
                raise CommandError("There are no dialogues in there.")
        except scripts.BadScript as error:
            raise CommandError(error) from error
        has_shop = ShopRules._meta.db_table in connection.introspection.table_names()
        if not sandbox.replay(paths, copy_shop=has_shop, transcripts=show, write=self.stdout.write):
            raise CommandError("Not every dialogue passed.")
