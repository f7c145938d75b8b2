"""Which column holds which field. The known layouts are data, in order_layouts.toml and product_layouts.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from shop.importing.cells import Cell, clean, key
from shop.importing.problems import Unreadable, quoted

# For each field that has a value: the column it came from, and the value.
Fields = dict[str, tuple[str, Cell]]


@dataclass(frozen=True)
class Layout:
    id: str
    name: str
    marks: list[list[str]]
    columns: dict[str, list[str]]
    statuses: dict[str, str] = field(default_factory=dict)
    currency: str = ""
    time_zone: str = ""
    # By the start of a field's name, the columns whose own name completes it.
    patterns: dict[str, str] = field(default_factory=dict)


class Layouts:
    """Those of one kind of file. The last, "other", fits any file and lists the fields that a user may map."""

    def __init__(self, file: str) -> None:
        self.data = tomllib.loads(Path(__file__).with_name(file).read_text(encoding="utf-8"))
        self.known = {name: Layout(name, **layout) for name, layout in self.data["layouts"].items()}
        self.column_names = {name for each in self.known.values() for names in each.columns.values() for name in names}
        other = self.known["other"]
        self.mappable = [name for name in other.columns if "." not in name] + [f"{x}NAME" for x in other.patterns]

    def recognise(self, headers: Iterable[str]) -> Layout:
        present = set(map(key, headers))
        return next(
            each for each in self.known.values() if any(present.issuperset(map(key, mark)) for mark in each.marks)
        )

    def check(self, mapping: Mapping[str, str]) -> None:
        if unknown := [name for name in mapping if re.sub(r"\..+", ".NAME", name) not in self.mappable]:
            raise Unreadable(
                _("%(name)s is not a field. The fields are: %(fields)s.")
                % {"name": quoted(unknown[0]), "fields": ", ".join(self.mappable)}
            )


def header_score(row: Iterable[Cell], expected: Collection[str]) -> int:
    """How many cells of a row are names of columns."""
    return len({key(cell) for cell in row if isinstance(cell, str)} & set(map(key, expected)) - {""})


class Columns:
    """A layout, overruled by the user's own mapping. Mapping a field to nothing leaves it out."""

    def __init__(self, layout: Layout, mapping: Mapping[str, str]) -> None:
        self.layout = layout
        self.candidates = layout.columns | {name: [column] if column else [] for name, column in mapping.items()}
        self.used: dict[str, str] = {}
        self._headers: Sequence[str] = ()
        self._positions: dict[str, list[int]] = {}

    def pick(self, headers: Sequence[str], cells: Sequence[Cell]) -> Fields:
        fields: Fields = {}
        for name, positions in self.locate(headers).items():
            for position in positions:
                cell = cells[position] if position < len(cells) else ""
                if cell != "" and (cell := clean(cell) if isinstance(cell, str) else cell) != "":
                    fields[name] = (headers[position], cell)
                    break
        return fields

    def locate(self, headers: Sequence[str]) -> dict[str, list[int]]:
        if headers is not self._headers and headers != self._headers:
            keys = [key(header) for header in headers]
            found = {name: self._find(name, keys, headers) for name in self.candidates}
            found = self._by_pattern(headers) | {name: places for name, places in found.items() if places}
            found = {name: places for name, places in found.items() if self.candidates.get(name) != []}
            self._headers, self._positions = headers, found
            self.used = {name: headers[places[0]] for name, places in self._positions.items()} | self.used
        return self._positions

    def _by_pattern(self, headers: Sequence[str]) -> dict[str, list[int]]:
        return {
            start + found[1].lower(): [place]
            for start, pattern in self.layout.patterns.items()
            for place, header in enumerate(headers)
            if (found := re.fullmatch(pattern, unicodedata.normalize("NFKC", header), re.IGNORECASE))
        }

    def _find(self, name: str, keys: list[str], headers: Sequence[str]) -> list[int]:
        present = [wanted for wanted in map(key, self.candidates[name]) if wanted in keys]
        # A platform's spare columns stand in for a blank cell. Elsewhere a similar name may mean something else.
        if self.layout.id == "other" or name in ("id", "customer_id"):
            present = present[:1]
        for wanted in present:
            if keys.count(wanted) > 1:
                raise Unreadable(
                    _("Two columns are called %s. Rename or delete one.") % quoted(headers[keys.index(wanted)])
                )
        return [keys.index(wanted) for wanted in present]
