"""Orders or products in JSON, streamed: a list, an object that wraps one, or one object a line."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import ijson
from django.utils.translation import gettext as _

from shop.importing.cells import Cell
from shop.importing.entries import Entry, Line, check_row_limit
from shop.importing.problems import Unreadable

Events = Iterator[tuple[str, Any]]

# A comment or a code fence in front is not JSON, but the error about it should be JSON's, not CSV's.
START = re.compile(r'(?:(?://|/\*|```)[^\n]*\n)*\s*(?:\{\s*["}]|\[\s*(?:[\[\]{]|$))')
MAX_DEPTH = 32
LONGEST_NUMBER = 2000
DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
MAX_VALUES_IN_AN_OBJECT = 200_000
OPTION_LISTS = ("options", "meta_data")


@dataclass(frozen=True)
class Shape:
    """The keys under which a file keeps its list or its one object, and an object its lines."""

    lists: tuple[str, ...]
    single: str
    lines: tuple[str, ...]


def entries(text: io.TextIOWrapper, shape: Shape) -> Iterator[Entry]:
    row = 0
    try:
        for row, document in enumerate(_objects(ijson.basic_parse(_AsUtf8(text), multiple_values=True), shape), 1):
            check_row_limit(row)
            yield entry_of(document, shape, row)
    except (ijson.JSONError, ValueError, ArithmeticError):
        raise Unreadable(
            _("The JSON is invalid or cut short after %s objects. Correct it, or export the file again.") % row
        ) from None


def entry_of(document: Any, shape: Shape, row: int = 1) -> Entry:
    """Nested values become columns named by their path, such as billing.email."""
    if isinstance(document, dict) and document.keys() == {shape.single}:
        document = document[shape.single]
    if not isinstance(document, dict):
        return Entry(row, [], _("This must be a JSON object."))
    name = next((name for name in shape.lines if isinstance(document.get(name), list)), "")
    shared = dict(_flatten("", {key: value for key, value in document.items() if key != name}))
    lines = [shared | dict(_flatten(f"{name}.", _item(item))) for item in document.get(name) or []] or [shared]
    return Entry(row, [Line(tuple(line), tuple(line.values())) for line in lines])


class _AsUtf8:
    def __init__(self, text: io.TextIOWrapper) -> None:
        self.text = text

    def read(self, size: int) -> bytes:
        chunk = self.text.read(size).encode()
        # ijson's C parser crashes the process on an integer that is too long for Python (4,300 digits).
        # Wherever chunks cut such a number, one of them holds at least this much of it.
        if b"0" * LONGEST_NUMBER in chunk.translate(DIGITS_TO_ZERO):
            raise Unreadable(_("The JSON holds a number of %s digits or more. Correct it.") % LONGEST_NUMBER)
        return chunk


def _objects(events: Events, shape: Shape) -> Iterator[Any]:
    for event, value in events:
        if event == "start_array":
            yield from _elements(events)
        elif event == "start_map":
            yield from _object_or_wrapper(events, shape)
        else:
            yield value


def _elements(events: Events) -> Iterator[Any]:
    for event, value in events:
        if event == "end_array":
            return
        yield _build(event, value, events)


def _object_or_wrapper(events: Events, shape: Shape) -> Iterator[Any]:
    document, wraps = {}, False
    for event, name in events:
        if event == "end_map":
            break
        first, value = next(events)
        if name in shape.lists and first == "start_array":
            wraps = True
            yield from _elements(events)
        else:
            document[name] = _build(first, value, events)
            _check_size(1, len(document))
    if not wraps:
        yield document


def _build(event: str, value: Any, events: Events) -> Any:
    builder, depth, size = ijson.ObjectBuilder(), 0, 0
    while True:
        depth += event.startswith("start_") - event.startswith("end_")
        size += 1
        _check_size(depth, size)
        builder.event(event, value)
        if depth == 0:
            return builder.value
        event, value = next(events)


def _check_size(depth: int, size: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(_("The JSON is nested more than %s levels deep.") % MAX_DEPTH)
    if size > MAX_VALUES_IN_AN_OBJECT:
        raise Unreadable(_("One object in the JSON is too large. The file should be a list of orders or products."))


def _item(item: Any) -> dict[str, Any]:
    """Options are written as a table would hold them: "size: M; colour: red"."""
    if not isinstance(item, dict):
        return {"name": item}
    options = {name: _pairs(item[name]) for name in OPTION_LISTS if isinstance(item.get(name), dict | list)}
    return item | {
        name: "; ".join(f"{key}: {value}" for key, value in pairs.items() if _is_shown(key, value))
        for name, pairs in options.items()
    }


def _is_shown(key: str, value: Any) -> bool:
    return not key.startswith("_") and isinstance(value, str | int | float | Decimal)


def _pairs(value: dict[str, Any] | list[Any]) -> dict[str, Any]:
    """WooCommerce writes a mapping as a list of {"key", "value"}, with names for people beside them."""
    if isinstance(value, dict):
        return value
    return {
        str(pair.get("display_key", pair["key"])).removeprefix("pa_"): pair.get("display_value", pair.get("value"))
        for pair in value
        if isinstance(pair, dict) and "key" in pair
    }


def _flatten(prefix: str, node: dict[str, Any]) -> Iterator[tuple[str, Cell]]:
    for name, value in node.items():
        if isinstance(value, list):  # Of shipments and the like, the latest counts.
            value = _pairs(value) or (value[-1] if value else None)
        if isinstance(value, dict):
            yield from _flatten(f"{prefix}{name}.", value)
        elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
            yield prefix + name, Decimal(str(value))
        elif isinstance(value, bool):
            yield prefix + name, str(value).lower() if name == "published" else ""
        else:
            yield prefix + name, value if isinstance(value, str) else ""
