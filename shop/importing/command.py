"""What `import_orders` and `import_products` share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from shop.importing.dates import DATE_ORDERS
from shop.importing.import_options import Options, read_currency, read_statuses, read_time_zone
from shop.importing.problems import Unreadable
from shop.importing.reading import Reader
from shop.importing.report import Report
from shop.importing.run import import_file


class ImportCommand(BaseCommand):
    reader: type[Reader]
    requires_migrations_checks = True

    def add_arguments(self, parser: CommandParser) -> None:
        add, noun, fields = parser.add_argument, self.reader.NOUN, self.reader.LAYOUTS.mappable
        add("file", type=Path)
        add("--dry-run", action="store_true", help=f"check the file and show its first {noun}; store nothing")
        add("--skip-invalid", action="store_true", help=f"store the valid {noun} even if some are not")
        add("--map", action="append", default=[], metavar="FIELD=COLUMN", help=f"fields: {', '.join(fields)}")
        add("--encoding", default="", metavar="NAME", help="such as gb18030 or shift_jis, if the one detected is wrong")
        add("--currency", default="", metavar="CODE", help=f"for {noun} that name none")
        add("--date-order", default="", choices=DATE_ORDERS, help="for dates such as 01/02/2026")
        add("--decimal", default="", choices=[".", ","], metavar="MARK", help="'.' or ',', for amounts such as 1.299")
        add("--time-zone", default="", metavar="ZONE", help="for times that name none")

    def handle(self, *_: Any, file: Path, **given: Any) -> None:
        try:
            options = _options(given)
            with file.open("rb") as stream:
                report = import_file(self.reader, stream, options, progress=_progress_bar)
        except Unreadable as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror or error}.") from None
        if report.refusal:
            raise CommandError(report.refusal)
        self._describe(report, options)
        if report.invalid and not (options.skip_invalid and report.valid):
            raise CommandError(
                f"{report.invalid} of {report.invalid + report.valid} {self.reader.NOUN} are invalid, "
                "so nothing was stored. Correct them, or pass --skip-invalid to load the rest."
            )
        self.stdout.write(self._summary(report))

    def line_for(self, record: Any) -> str:
        raise NotImplementedError

    def _summary(self, report: Report) -> str:
        skipped = f" Skipped {report.invalid} invalid." if report.invalid else ""
        if report.stored is None:
            return f"{report.valid} {self.reader.NOUN} can be imported. Nothing was stored.{skipped}"
        counts = ", ".join(f"{report.stored[name]} {name}" for name in ("created", "updated", "unchanged"))
        if self.reader.NOUN == "orders":
            counts += f"; {report.stored['unclaimed']} belong to no customer"
        return f"Imported {report.valid} {self.reader.NOUN}: {counts}.{skipped}"

    def _describe(self, report: Report, options: Options) -> None:
        self.stdout.write(f"Layout: {report.layout or 'by column names'}")
        if report.encoding:
            self.stdout.write(f"Encoding: {report.encoding}")
        self.stdout.write("Columns: " + ", ".join(f"{name}={column}" for name, column in report.columns.items()))
        for note in report.notes:
            self.stdout.write(f"Note: {note}")
        for record in report.sample if options.dry_run else []:
            self.stdout.write(f"  {self.line_for(record)}")
        for problem in report.problems:
            self.stderr.write(str(problem))
        if more := report.invalid - len(report.problems):
            self.stderr.write(f"... and {more} more.")


def _options(given: dict[str, Any]) -> Options:
    if not all("=" in pair for pair in given["map"]):
        raise CommandError("--map takes FIELD=COLUMN, such as --map 'id=Order ref'.")
    return Options(
        columns={name.strip(): column for name, column in (pair.split("=", 1) for pair in given["map"])},
        statuses=read_statuses(given.get("status", [])),
        currency=read_currency(given["currency"]),
        time_zone=read_time_zone(given["time_zone"]),
        **{name: given[name] for name in ("date_order", "encoding", "decimal", "skip_invalid", "dry_run")},
    )


def _progress_bar(things: Iterable[Any], step: str, total: int | None) -> Iterable[Any]:
    return tqdm(things, step, total, unit=" records" if total else " rows", leave=False, disable=None)
