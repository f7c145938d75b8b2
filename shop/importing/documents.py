"""Orders in JSON, streamed: a list, an object that wraps one, or one order a line."""

import io
import re
from collections.abc import Iterator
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
MAX_VALUES_IN_AN_ORDER = 200_000
WRAPPERS = ("orders", "results", "data")
ITEM_LISTS = ("items", "line_items")
OPTION_LISTS = ("options", "meta_data")


def entries(text: io.TextIOWrapper) -> Iterator[Entry]:
    row = 0
    try:
        for row, order in enumerate(_orders(ijson.basic_parse(_AsUtf8(text), multiple_values=True)), 1):
            check_row_limit(row)
            yield entry_of(order, row)
    except (ijson.JSONError, ValueError, ArithmeticError):
        raise Unreadable(
            _("The JSON is invalid or cut short after %s orders. Correct it, or export the file again.") % row
        ) from None


def entry_of(order: Any, row: int = 1) -> Entry:
    """Nested values become columns named by their path, such as billing.email."""
    if not isinstance(order, dict):
        return Entry(row, [], _("Each order must be a JSON object."))
    name = next((name for name in ITEM_LISTS if isinstance(order.get(name), list)), "")
    shared = dict(_flatten("", {key: value for key, value in order.items() if key != name}))
    lines = [shared | dict(_flatten(f"{name}.", _item(item))) for item in order.get(name) or []] or [shared]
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


def _orders(events: Events) -> Iterator[Any]:
    for event, value in events:
        if event == "start_array":
            yield from _elements(events)
        elif event == "start_map":
            yield from _order_or_wrapper(events)
        else:
            yield value


def _elements(events: Events) -> Iterator[Any]:
    for event, value in events:
        if event == "end_array":
            return
        yield _build(event, value, events)


def _order_or_wrapper(events: Events) -> Iterator[Any]:
    order, wraps = {}, False
    for event, name in events:
        if event == "end_map":
            break
        first, value = next(events)
        if name in WRAPPERS and first == "start_array":
            wraps = True
            yield from _elements(events)
        else:
            order[name] = _build(first, value, events)
            _check_size(1, len(order))
    if not wraps:
        yield order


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
    if size > MAX_VALUES_IN_AN_ORDER:
        raise Unreadable(_('One order in the JSON is too large. The file should be a list, or {"orders": [...]}.'))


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
        else:
            yield prefix + name, value if isinstance(value, str) else ""
