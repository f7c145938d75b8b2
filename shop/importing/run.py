"""Import a file. Nothing is written until every row has been read and checked."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any

from django.db import transaction
from django.utils.translation import gettext as _

from customers import audit
from shop import orders
from shop.importing import sources
from shop.importing.cells import key
from shop.importing.conventions import Conventions
from shop.importing.entries import Entry
from shop.importing.layouts import Columns, recognise
from shop.importing.options import Options
from shop.importing.problems import BadValue, Problem, Unreadable, quoted
from shop.importing.reading import OrderReader, Staged, number_of
from shop.importing.staging import Spool
from shop.records import MAX_ITEMS, OrderRecord

# Wraps the things that a step works through, given the step's name and their number, as tqdm does.
Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

REQUIRED = ("id", "placed_at", "total")
SUM_ROWS = ("total", "totals", "grandtotal", "sum", "合计", "总计")
SHOWN_PROBLEMS = 50
SHOWN_ORDERS = 10


@dataclass
class Report:
    layout: str = ""
    headers: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    refusal: str = ""
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    invalid: int = 0
    valid: int = 0
    sample: list[OrderRecord] = field(default_factory=list)
    # What `orders.upsert` counted, or None if nothing was stored.
    stored: Counter[str] | None = None

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def import_orders(
    stream: IO[bytes], options: Options, *, actor: audit.Actor = None, progress: Progress = lambda things, *_: things
) -> Report:
    report = Report()
    with closing(Spool()) as rows, closing(Spool()) as records:
        try:
            with sources.open_entries(stream, options.columns.values(), report.notes) as entries:
                reader = _stage(iter(progress(entries, _("Reading"), None)), rows, options, report)
        except Unreadable as refusal:
            report.refusal = str(refusal)
            return report
        for record in _check(progress(rows.groups(2 * MAX_ITEMS), _("Checking"), rows.count()), reader, report):
            records.add("", record)
        if report.valid and not options.dry_run and (options.skip_invalid or not report.invalid):
            # When some orders may be left out anyway, each batch commits by itself and chats never wait for long.
            with nullcontext() if options.skip_invalid else transaction.atomic():
                report.stored = orders.upsert(progress(records.values(), _("Storing"), report.valid))
                audit.record("orders.imported", actor=actor, orders=report.valid, skipped=report.invalid)
    return report


def _stage(entries: Iterator[Entry], rows: Spool, options: Options, report: Report) -> OrderReader:
    first = next(entries, None)
    if first is None or not first.lines:
        raise Unreadable(first.fault if first else _("The file has no orders."))
    columns = _columns(first, options, report)
    conventions = Conventions(options)
    for entry in chain([first], entries):
        staged = Staged(entry.row, [columns.pick(line.headers, line.cells) for line in entry.lines], entry.fault)
        if _is_remark(entry, staged):
            report.note(_("Totals and remarks between or below the orders were left out."))
            continue
        for fields in staged.lines:
            conventions.observe(fields)
        rows.add(_group_key(staged), staged)
    report.columns = columns.used
    return OrderReader(columns, conventions)


def _columns(first: Entry, options: Options, report: Report) -> Columns:
    headers = first.lines[0].headers
    layout = recognise(headers)
    report.layout, report.headers = layout.name, [header for header in headers if header]
    columns = Columns(layout, options.columns)
    columns.locate(headers)
    report.columns = columns.used
    wanted = [*REQUIRED, *(name for name, column in options.columns.items() if column)]
    if missing := [name for name in dict.fromkeys(wanted) if name not in columns.used]:
        raise Unreadable(
            _("No column holds %(fields)s. Say which does (--map FIELD=COLUMN). The file has %(headers)s.")
            % {"fields": ", ".join(missing), "headers": ", ".join(map(quoted, report.headers[:100]))}
        )
    if "customer_id" not in columns.used:
        report.note(_("No column names the buyer, so new orders belong to no customer."))
    if "item_name" not in columns.used:
        report.note(_("No column names the items, so customers can only find these orders by number or date."))
    if layout.id == "taobao" and "status" not in columns.used and "" not in options.statuses:
        report.note(_("There is no status column: orders not refunded count as pending, unless you say (--status)."))
    return columns


def _is_remark(entry: Entry, staged: Staged) -> bool:
    """A row of sums, or a sentence alone on its row, such as "Exported on 25 March"."""
    if len(entry.lines) != 1 or "placed_at" in staged.lines[0]:
        return False
    filled = [text for cell in entry.lines[0].cells if (text := str(cell).strip())]
    if not filled or key(filled[0]) in SUM_ROWS:
        return bool(filled)
    is_first_cell = filled[0] == str(entry.lines[0].cells[0]).strip()
    return len(filled) == 1 and is_first_cell and (" " in filled[0] or not filled[0].isascii())


def _group_key(staged: Staged) -> str:
    try:
        return "order " + number_of(staged.lines[0]["id"][1])
    except (LookupError, BadValue):
        return f"row {staged.row}"  # It stands alone, and the reader will say what is wrong with it.


def _check(groups: Iterable[list[Staged]], reader: OrderReader, report: Report) -> Iterator[OrderRecord]:
    for group in groups:
        try:
            record = _read_once(group, reader, report)
        except Problem as problem:
            report.invalid += 1
            if len(report.problems) < SHOWN_PROBLEMS:
                report.problems.append(problem)
            continue
        if record is None:
            report.note(_("Drafts were left out."))
            continue
        report.valid += 1
        if len(report.sample) < SHOWN_ORDERS:
            report.sample.append(record)
        yield record


def _read_once(group: list[Staged], reader: OrderReader, report: Report) -> OrderRecord | None:
    """Overlapping exports repeat an order's rows. So do two equal items, but then the total covers both."""
    once = _without_repeats(group)
    record = reader.read(once)
    if record is None or len(once) == len(group):
        return record
    goods = sum(item.quantity * (item.price or 0) for item in record.items)
    if len(record.items) == 1 and 0 < goods * len(group) <= record.total:
        return reader.read(group)
    report.note(_("Some orders are in the file more than once; each was counted once."))
    return record


def _without_repeats(group: list[Staged]) -> list[Staged]:
    content = [(entry.lines, entry.fault) for entry in group]
    for size in range(1, len(group) // 2 + 1):
        if content[size] == content[0] and content[:size] * (len(group) // size) == content:
            return group[:size]
    return group
