from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from shop.importing.problems import Problem


@dataclass
class Report:
    layout: str = ""
    encoding: str = ""  # none for a workbook
    headers: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    refusal: str = ""
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    invalid: int = 0
    valid: int = 0
    sample: list[Any] = field(default_factory=list)
    # What storing counted, or None if nothing was stored.
    stored: Counter[str] | None = None

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
