"""Import a file. Nothing is written until every row has been read and checked."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from itertools import chain
from typing import IO, Any

from django.db import transaction
from django.utils.translation import gettext as _

from customers import audit
from shop.importing import sources
from shop.importing.cells import key
from shop.importing.conventions import Conventions
from shop.importing.entries import Entry
from shop.importing.import_options import Options
from shop.importing.layouts import Columns
from shop.importing.problems import BadValue, Problem, Unreadable, quoted
from shop.importing.reading import Reader, Staged
from shop.importing.report import Report
from shop.importing.staging import Spool

# Wraps the things that a step works through, given the step's name and their number, as tqdm does.
Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

SUM_ROWS = ("total", "totals", "grandtotal", "sum", "合计", "总计")
SHOWN_PROBLEMS = 50
SHOWN_RECORDS = 10


def import_file(
    kind: type[Reader],
    stream: IO[bytes],
    options: Options,
    *,
    actor: audit.Actor = None,
    progress: Progress = lambda things, *_: things,
) -> Report:
    report = Report()
    expected = {*kind.LAYOUTS.column_names, *options.columns.values()}
    with closing(Spool()) as rows, closing(Spool()) as records:
        try:
            kind.LAYOUTS.check(options.columns)
            with sources.open_entries(stream, expected, kind.SHAPE, options.encoding, report) as entries:
                reader = _stage(kind, iter(progress(entries, _("Reading"), None)), rows, options, report)
        except Unreadable as refusal:
            report.refusal = str(refusal)
            return report
        for record in _check(progress(rows.groups(2 * kind.MOST_ROWS), _("Checking"), rows.count()), reader, report):
            records.add("", record)
        reader.closing_notes()
        if report.valid and not options.dry_run and (options.skip_invalid or not report.invalid):
            # When some may be left out anyway, each batch commits by itself and chats never wait for long.
            with nullcontext() if options.skip_invalid else transaction.atomic():
                report.stored = reader.store(progress(records.values(), _("Storing"), report.valid))
                counts: dict[str, Any] = {kind.NOUN: report.valid, "skipped": report.invalid}
                audit.record(f"{kind.NOUN}.imported", actor=actor, **counts)
    return report


def _stage(kind: type[Reader], entries: Iterator[Entry], rows: Spool, options: Options, report: Report) -> Reader:
    first = next(entries, None)
    if first is None or not first.lines:
        raise Unreadable(first.fault if first else _("The file holds no data."))
    columns = _columns(kind, first, options, report)
    reader = kind(columns, Conventions(options), report)
    reader.review_columns()
    for entry in chain([first], entries):
        staged = Staged(entry.row, [columns.pick(line.headers, line.cells) for line in entry.lines], entry.fault)
        if len(entry.lines) == 1 and not staged.lines[0].keys() >= kind.ANCHORS and _is_remark(entry):
            report.note(_("Rows of totals and remarks were left out."))
            continue
        for fields in staged.lines:
            reader.conventions.observe(fields)
        try:
            rows.add("id " + reader.group_key(staged.lines[0]), staged)
        except (LookupError, BadValue):
            rows.add(f"row {staged.row}", staged)  # It stands alone, and the reader will say what is wrong with it.
    report.columns = columns.used
    return reader


def _columns(kind: type[Reader], first: Entry, options: Options, report: Report) -> Columns:
    headers = first.lines[0].headers
    layout = kind.LAYOUTS.recognise(headers)
    report.layout, report.headers = layout.name, [header for header in headers if header]
    columns = Columns(layout, options.columns)
    columns.locate(headers)
    report.columns = columns.used
    wanted = [*kind.REQUIRED, *(name for name, column in options.columns.items() if column)]
    if missing := [name for name in dict.fromkeys(wanted) if name not in columns.used]:
        raise Unreadable(
            _("No column holds %(fields)s. Say which does (--map FIELD=COLUMN). The file has %(headers)s.")
            % {"fields": ", ".join(missing), "headers": ", ".join(map(quoted, report.headers[:100]))}
        )
    return columns


def _is_remark(entry: Entry) -> bool:
    """A row of sums, or a sentence alone on its row, such as "Exported on 25 March"."""
    filled = [text for cell in entry.lines[0].cells if (text := str(cell).strip())]
    if not filled or key(filled[0]) in SUM_ROWS:
        return bool(filled)
    is_first_cell = filled[0] == str(entry.lines[0].cells[0]).strip()
    return len(filled) == 1 and is_first_cell and (" " in filled[0] or not filled[0].isascii())


def _check(groups: Iterable[list[Staged]], reader: Reader, report: Report) -> Iterator[Any]:
    for group in groups:
        try:
            record = reader.read(group)
        except Problem as problem:
            report.invalid += 1
            if len(report.problems) < SHOWN_PROBLEMS:
                report.problems.append(problem)
            continue
        if record is not None:
            report.valid += 1
            if len(report.sample) < SHOWN_RECORDS:
                report.sample.append(record)
            yield record
