"""The export as one page that opens without a network, in the customer's language."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Field
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from customers.holdings import Holding
from memory import facts
from memory.models import UserMemory
from privacy import inventory
from privacy.export.collecting import Row, fields_of
from privacy.export.document import Document
from sessions_app.models import Message


@dataclass(frozen=True)
class Section:
    title: str
    records: list[list[tuple[str, str]]]


def render(document: Document, language: str) -> str:
    messages = document["data"][Message._meta.label_lower]
    quotes = {message["id"]: message["text"] for message in messages}
    with translation.override(language):
        sections = [
            Section(inventory.title(holding), [_record(holding, row, quotes) for row in rows])
            for holding in inventory.holdings()
            if holding.model is not Message and (rows := document["data"][holding.label])
        ]
        context = {"document": document, "chats": _chats(messages), "sections": sections, "language": language}
        return render_to_string("privacy/export.html", context | {"remembered": _remembered(document, language)})


def _remembered(document: Document, language: str) -> list[tuple[str, str]]:
    memories = document["data"][UserMemory._meta.label_lower]
    return [(capfirst(facts.label(memory["key"], language[:2])), memory["value"]) for memory in memories]


def _chats(messages: list[Row]) -> list[list[Row]]:
    chats: dict[Any, list[Row]] = {}
    for message in messages:
        said = message | {"who": capfirst(Message.Role(message["role"]).label)}
        chats.setdefault(message["session_id"], []).append(said)
    return list(chats.values())


def _record(holding: Holding, row: Row, quotes: dict[int, str]) -> list[tuple[str, str]]:
    """Internal ids are left to the JSON file. A link to a message is shown as what the message said."""
    shown = []
    for field in fields_of(holding):
        value = row[field.attname]
        if field.related_model is Message:
            value = quotes.get(value)
        elif field.is_relation or field.primary_key:
            continue
        if text := _readable(_label(field, value)):
            shown.append((str(capfirst(field.verbose_name)), text))
    return shown


def _label(field: "Field[Any, Any]", value: Any) -> Any:
    return dict(field.flatchoices).get(value, value) if field.choices else value


def _readable(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return _("yes") if value else _("no")
        case float():
            return f"{value:.2f}"
        case datetime():
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M %Z}"
        case dict():
            return ", ".join(f"{key}: {text}" for key, item in value.items() if (text := _readable(item)))
        case list():
            return "\n".join(map(_readable, value))
    return str(value)
