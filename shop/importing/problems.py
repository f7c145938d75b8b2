"""What can be wrong with a file of orders or products. Every message says what to do about it."""

from dataclasses import dataclass

from django.utils.translation import gettext as _


class Unreadable(Exception):
    """The file as a whole is refused."""


class BadValue(Exception):
    """One cell is damaged or ambiguous."""


@dataclass
class Problem(Exception):
    """One order or product cannot be read. `row` counts as a spreadsheet does; in JSON it counts objects."""

    row: int
    column: str
    message: str

    def __str__(self) -> str:
        place = _("Row %(row)s, column “%(column)s”") if self.column else _("Row %(row)s")
        return f"{place % {'row': self.row, 'column': self.column}}: {self.message}"


def quoted(value: object) -> str:
    text = " ".join(str(value).split())
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"
