"""The export as one page that opens without a network, in the customer's language."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import Field, Model
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from customers.holdings import registry
from customers.vault.models import VaultEntry
from memory import display
from memory.models import MemoryCandidate, PastValue, UserMemory
from privacy import inventory
from privacy.audit_wording import VALUES
from privacy.export.collecting import Row, fields_of
from privacy.export.document import Document
from privacy.models import HeldRecord
from sessions_app.models import Message, Photo
from shop.models import Order, Ticket

Record = list[tuple[str, str]]


@dataclass(frozen=True)
class Section:
    title: str
    records: list[Record]


def render(document: Document, language: str) -> str:
    def rows(model: type[Model]) -> list[Row]:
        return document["data"].get(model._meta.label_lower, [])

    def section(model: type[Model]) -> Section:
        return Section(inventory.title(registry.holdings[model]), [_record(model, row) for row in rows(model)])

    quotes = {message["id"]: message["text"] for message in rows(Message)}
    shown = sum(len(rows(model)) for model in inventory.READABLE)
    with translation.override(language):
        context = {
            "document": document,
            "language": language,
            "remembered": [(*_statement(row), quotes.get(row["source_message_id"])) for row in rows(UserMemory)],
            "chats": _chats(rows(Message), {photo["id"] for photo in rows(Photo)}),
            "business": [section(model) for model in (Order, Ticket) if rows(model)],
            "others": [section(model) for model in inventory.OTHER if rows(model)],
            "technical": sum(map(len, document["data"].values())) - shown,
        }
        return render_to_string("privacy/export.html", context)


def _statement(row: Row) -> tuple[str, str]:
    statement = UserMemory(key=row["key"], value=row["value"])
    return str(capfirst(display.label(statement))), display.value(statement)


def _chats(messages: list[Row], photos: set[int]) -> list[list[Row]]:
    chats: dict[Any, list[Row]] = {}
    for message in sorted(messages, key=lambda message: (message["sent_at"], message["id"])):
        kept = [photo for photo in message["extras"].get("photos", ()) if photo in photos]
        said = message | {"who": capfirst(Message.Role(message["role"]).label), "photos": kept}
        chats.setdefault(message["session_id"], []).append(said)
    return list(chats.values())


def _record(model: type[Model], row: Row) -> Record:
    """Only the fields that have a translated name, which internal ones lack."""
    if model is VaultEntry:
        return [(str(capfirst(VALUES[row["kind"]])), row["value"])]
    if model is HeldRecord:
        kept = row["record"]
        return [_statement(kept) if "key" in kept else (_("Other"), kept.get("text", ""))]
    is_statement = model in (PastValue, MemoryCandidate)
    shown = [_statement(row)] if is_statement else []
    for field in fields_of(registry.holdings[model]):
        hidden = field.is_relation or field.primary_key or (is_statement and field.name in ("key", "value"))
        if isinstance(field.verbose_name, Promise) and not hidden and (text := _field(field, row.get(field.attname))):
            shown.append((str(capfirst(field.verbose_name)), text))
    return shown


def _field(field: "Field[Any, Any]", value: Any) -> str:
    if field.name == "items":
        return "\n".join(map(_item, value))
    return _readable(dict(field.flatchoices).get(value, value) if field.choices else value)


def _item(item: Row) -> str:
    options = " / ".join(item.get("options", {}).values())
    return "  ".join(filter(None, [item["name"], options, f"× {item['quantity']}", item.get("price")]))


def _readable(value: Any) -> str:
    """The keys of a JSON value are codes, so only what they hold is shown."""
    match value:
        case None:
            return ""
        case bool():
            return _("yes") if value else _("no")
        case float():
            return f"{value:.2f}"
        case datetime():
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M %Z}"
        case date():
            return value.isoformat()
        case dict():
            return " · ".join(filter(None, map(_readable, value.values())))
        case list():
            return "\n".join(map(_readable, value))
    return str(value)
