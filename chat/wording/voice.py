"""How to speak to this customer: their name, language, script and style."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import opencc
from django.utils import timezone

from chat.tasks import declared
from chat.view import View
from customers.models import Language
from language import data
from language.lexical import language_of
from memory.facts import Fact, reply_style

FOLDER = Path(__file__).parent
MESSAGES_FOR_SCRIPT = 3
WORDS_TO_SWITCH_TO_ENGLISH = 3
SURER_THAN_A_HABIT = 0.7

_to_simplified = opencc.OpenCC("t2s")
_to_traditional = opencc.OpenCC("s2tw").convert


@dataclass(frozen=True)
class Voice:
    language: str
    name: str = ""
    brief: bool = False  # the customer asked for answers without pleasantries
    traditional: bool = False
    variant: int = 0

    def knows(self, key: str, task: str | None = None) -> bool:
        return self._entry(key, task) is not None

    def say(self, key: str, task: str | None = None, /, **values: object) -> str:
        """Only the template is converted or searched for fields, never the customer's words that fill it."""
        if (entry := self._entry(key, task)) is None:
            raise KeyError(key)
        template = entry if isinstance(entry, str) else entry[self.variant % len(entry)]
        if "{you}" in template:
            values["you"] = self.say("you", name=self.name) if self.name else ""
        return self.in_script(template).format_map(values)

    def in_script(self, text: str) -> str:
        return _to_traditional(text) if self.traditional else text

    def date(self, moment: date) -> str:
        day = timezone.localdate(moment) if isinstance(moment, datetime) else moment
        key = "date" if day.year == timezone.localdate().year else "date_with_year"
        return self.say(key, day=day.day, month=self.say("months").split()[day.month - 1], year=day.year)

    def join(self, sentences: list[str]) -> str:
        """Sentences run on, except around one that begins or ends with a line break."""
        text = self.say("space").join(filter(None, sentences))
        return re.sub(r" *\n[ \n]*", "\n", text).strip()

    def listing(self, things: list[str]) -> str:
        *first, last = things or [""]
        return self.say("and").join(filter(None, [self.say("comma").join(first), last]))

    def _entry(self, key: str, task: str | None) -> str | list[str] | None:
        own: Mapping[str, str | list[str]] = {}
        if task in declared():
            wording = declared()[task].wording  # A shop's own task may have one language only.
            own = wording.get("zh" if self.language == "zh" else "en") or next(iter(wording.values()), {})
        return own.get(key, data.load(FOLDER, self.language).get(key))


def voice_for(view: View, facts: list[Fact], language: str = "") -> Voice:
    language = language or _language(view, facts)
    written = "".join([*view.said_before[-MESSAGES_FOR_SCRIPT:], view.text])
    return Voice(
        language=language,
        name=next((fact.value for fact in facts if fact.key == "self.name"), view.customer.name.partition(" ")[0]),
        brief=reply_style(facts) == "brief",
        traditional=language == "zh" and _to_simplified.convert(written) != written,
        variant=view.state.version,
    )


def _language(view: View, facts: list[Fact]) -> str:
    """The one they asked for, else the one they write in. A stray "yes" or a brand's name is not a switch."""
    known = next((fact for fact in facts if fact.key == "self.language" and fact.value in Language.values), None)
    if known and known.confidence >= SURER_THAN_A_HABIT:
        return known.value
    usual = view.session.language if view.said_before or not view.messages else ""
    usual = usual or (known.value if known else "")
    written, english_words = language_of(view.text), re.findall(r"\b[a-z']{2,}\b", view.text, re.ASCII)
    if written == "zh" and len(english_words) > WORDS_TO_SWITCH_TO_ENGLISH and view.text[:12].isascii():
        written = "en"  # an English sentence around a Chinese name or address
    too_little = written == "en" and len(english_words) < WORDS_TO_SWITCH_TO_ENGLISH - view.text[:1].isupper()
    pressed = bool(view.messages) and bool({"action", "photos"} & view.message.extras.keys())
    if usual and (written is None or too_little or pressed):
        return usual
    return written or view.session.language or view.customer.language or "en"
