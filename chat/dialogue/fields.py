"""Reading a task's fields out of what the customer wrote, and suggesting values from memory."""

import re
from collections.abc import Callable, Sequence

from chat.dialogue import cues
from chat.dialogue.manner import fact
from chat.tasks import Task
from customers.models import Customer
from customers.vault import references
from memory.facts import Fact
from shop.models import Order

LONGEST = 600
SHORTEST_ADDRESS_BYTES = 13
# Marks an optional field that the customer wants filled without saying with what, as in "a different size".
WANTED = ""
# Marks a field for which the customer turned down the value that we remembered.
DECLINED = "?"


def read(task: Task, text: str, asked: str | None = None) -> dict[str, str]:
    """The fields that the text gives. `asked` names the one that it may be a bare answer to."""
    found = {name: READERS.get(name, _free_text)(text, name == asked) for name in task.fields}
    return {name: value[:LONGEST] for name, value in found.items() if value is not None}


def merge(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    return old | {name: value for name, value in new.items() if value != WANTED or name not in old}


def given(details: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in details.items() if value not in (WANTED, DECLINED)}


def missing(task: Task, details: dict[str, str]) -> tuple[str, ...]:
    return tuple(
        name for name in task.fields if name not in given(details) and (name in task.required or name in details)
    )


def vetted(customer: Customer, details: dict[str, str]) -> dict[str, str]:
    """An address is kept only as a reference. A scrap such as "flat 2" is none, so the whole is asked for."""
    if not (address := given(details).get("address")):
        return details
    written = references.restore(customer, address)
    if len(written.encode()) < SHORTEST_ADDRESS_BYTES:
        return details | {"address": DECLINED}
    return details if written != address else details | {"address": references.store(customer, "ADDRESS", address)}


def suggestions(task: Task, details: dict[str, str], order: Order | None, facts: Sequence[Fact]) -> dict[str, Fact]:
    """Remembered values for the fields that the customer left open."""
    keys = {"address": "self.address", "size": _size_key(order, details)}
    open_fields = [name for name in task.fields if details.get(name, WANTED) == WANTED]
    return {name: known for name in open_fields if (known := fact(facts, keys.get(name, "")))}


def _size_key(order: Order | None, details: dict[str, str]) -> str:
    if order is None or ("replacement" in details and "size" not in details):
        return ""
    names = " ".join(item["name"] for item in order.items)
    return "self.shoe_size" if cues.has("shoes", names) else "self.clothing_size" if cues.has("clothes", names) else ""


def _free_text(text: str, asked: bool) -> str | None:
    return text.strip() if asked else None


def _reference(text: str, kind: str) -> str | None:
    return next((each.text for each in reversed(references.find(text)) if each.kind == kind), None)


def _address(text: str, _asked: bool) -> str | None:
    """An answer to our question for it has been made a reference at the door."""
    return _reference(text, "ADDRESS") or cues.value("address", text)


def _size(text: str, asked: bool) -> str | None:
    if size := cues.value("size", text) or (asked and cues.value("size_answer", text)):
        return size.upper() if re.fullmatch(r"\d?x*[sml]", size) else size
    return WANTED if cues.has("size_wanted", text) else None


def _title(text: str, asked: bool) -> str | None:
    return cues.value("title", text) or _free_text(text, asked) or (WANTED if cues.has("title_wanted", text) else None)


def _reason(text: str, _asked: bool) -> str | None:
    clauses = [clause.strip() for clause in re.split(r"[,.;!?，。；！？\n]", text)]
    return cues.value("reason", text) or ", ".join(each for each in clauses if cues.has("fault", each)) or None


def _complaint(text: str, asked: bool) -> str | None:
    """A message that says more than "I want to complain" is the complaint."""
    substance = re.sub(r"[\W\d]", "", cues.without("bare_complaint", text))
    return text.strip() if len(substance.encode()) > (0 if asked else 8) else None


READERS: dict[str, Callable[[str, bool], str | None]] = {
    "address": _address,
    "complaint": _complaint,
    "email": lambda text, _asked: _reference(text, "EMAIL"),
    "reason": _reason,
    "replacement": lambda text, _asked: cues.value("replacement", text),
    "size": _size,
    "tax_number": lambda text, _asked: cues.value("tax_number", text),
    "title": _title,
}
