"""The assistant's voice: the wording in <language>.toml, fitted to one customer."""

import re
import tomllib
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import opencc
from django.utils import timezone

from chat.tasks import Task

FOLDER = Path(__file__).parent

_to_simplified = opencc.OpenCC("t2s")
_to_traditional = cache(opencc.OpenCC("s2tw").convert)


@cache
def catalogue(language: str) -> dict[str, str | list[str]]:
    return tomllib.loads((FOLDER / f"{language}.toml").read_text(encoding="utf-8"))


def is_traditional(text: str) -> bool:
    return not text.isascii() and _to_simplified.convert(text) != text


@dataclass(frozen=True)
class Voice:
    language: str
    name: str = ""
    brief: bool = False  # the customer asked for answers without pleasantries
    traditional: bool = False
    variant: int = 0

    def knows(self, key: str, task: Task | None = None) -> bool:
        return key in self._entries(task)

    def say(self, key: str, task: Task | None = None, /, **values: object) -> str:
        """Only the template is converted or searched for fields, never the customer's words that fill it."""
        entry = self._entries(task)[key]
        template = entry if isinstance(entry, str) else entry[self.variant % len(entry)]
        if "{you}" in template:
            values["you"] = self.say("you", name=self.name) if self.name else ""
        return (_to_traditional(template) if self.traditional else template).format_map(values)

    def date(self, moment: datetime) -> str:
        day = timezone.localdate(moment)
        key = "date" if day.year == timezone.localdate().year else "date_with_year"
        return self.say(key, day=day.day, month=self.say("months").split()[day.month - 1], year=day.year)

    def join(self, sentences: list[str]) -> str:
        """Sentences run on, except around one that begins or ends with a line break."""
        text = self.say("space").join(filter(None, sentences))
        return re.sub(r" *\n[ \n]*", "\n", text).strip(" ")

    def _entries(self, task: Task | None) -> dict[str, str | list[str]]:
        common = catalogue(self.language)
        return common | task.wording["zh" if self.language == "zh" else "en"] if task else common
