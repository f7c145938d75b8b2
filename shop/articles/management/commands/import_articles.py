from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from shop.articles import formats, importing


class Command(BaseCommand):
    help = "Load help pages (Markdown, HTML, text, CSV or JSON) from a file or a folder. One bad file stops all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH")
        parser.add_argument("--dry-run", action="store_true", help="print the articles found, and store nothing")
        parser.add_argument("--prune", action="store_true", help="delete articles that these files no longer hold")
        parser.add_argument(
            "--encoding", default="", metavar="NAME", help="such as gb18030, if the one detected is wrong"
        )

    def handle(self, *args: Any, path: Path, dry_run: bool, prune: bool, encoding: str, **options: Any) -> None:
        try:
            pages = importing.read_path(path, encoding)
        except formats.Unreadable as error:
            raise CommandError(f"{error} Nothing was imported.") from None
        if path.is_dir():
            self._name_skipped(path, pages)
        if not dry_run:
            self.stdout.write(str(importing.store(pages, prune=prune)))
            return
        for drafts in pages.values():
            for draft in drafts:
                self.stdout.write(f"# {draft.title}\n{draft.body}\n\n")

    def _name_skipped(self, folder: Path, pages: importing.Pages) -> None:
        others = [file for file in importing.files_in(folder) if file.relative_to(folder).as_posix() not in pages]
        if others:
            kinds = ", ".join(sorted({file.suffix or file.name for file in others}))
            self.stderr.write(f"Skipped {len(others)} of the files, of kinds that cannot be read: {kinds}")
