"""The commands, as tools. A tool's signature is its schema, and its docstring its description."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from django.utils import timezone
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from chat import commands as c
from chat.readers.builtin import address_words, exchange_words, mentions
from chat.readers.builtin.parsing import parse
from chat.readers.model import lookups
from chat.readers.model.lookups import Result
from chat.tasks import Task, declared
from chat.view import View
from customers.vault import references
from language import lexical
from language.data import fold
from memory import extraction
from memory.facts import Fact
from shop.items import Line
from shop.masking import mask
from shop.records import order_number

TAKEN = "Taken. The system asks the customer for whatever is still needed. Do not ask or confirm it yourself."
NOTED = "Taken. The system tells the customer so. Reply only to the rest of their message."


class Invalid(ValueError):
    """Its text tells the model what to put right."""


def start_task(
    view: View, task: str, order_id: str = "", items: list[str] | None = None, fields: dict[str, str] | None = None
) -> Result:
    """Start what the customer asks for, one call for each request. Never needs their confirmation first."""
    wanted = declared().get(task)
    if wanted is None or not wanted.on_the_agenda:
        raise Invalid(f"task: use one of {', '.join(_tasks())}")
    target = _target(view, order_id, items)
    return _taken(c.Start(task, target, _fields(view, wanted, target, fields, amending=False), view.text))


def amend_task(
    view: View, order_id: str = "", items: list[str] | None = None, fields: dict[str, str] | None = None
) -> Result:
    """Answer or correct the task in <state>. items replaces its items."""
    if view.state.in_hand is None:
        raise Invalid("No task is in hand: use start_task.")
    target = _target(view, order_id or (view.state.order_id or "" if items else ""), items)
    if view.state.question == "order" and any(view.state.candidate_items.values()):
        target = replace(target, scope="")  # It picks the order for items that were named before.
    task = declared()[view.state.in_hand.intent]
    return _taken(c.Amend(target, _fields(view, task, target, fields, amending=True), view.text))


def drop_task(view: View, task: str = "") -> Result:
    """The customer refuses or gives up an unfinished task."""
    return _taken(c.Drop(task if task in declared() else None))


def resume_task(view: View, task: str = "") -> Result:
    """Go back to an unfinished task, or show its proposal again."""
    return _taken(c.Resume(task if task in declared() else None))


def remember(view: View, attribute: str, value: str, quote: str, subject: str = "self") -> Result:
    """Note a lasting fact. quote: the exact words of <message> that state it."""
    if (statement := extraction.quoted(view.text, subject, attribute, value, quote)) is None:
        raise Invalid("Not kept. Quote the message, and use an attribute such as shoe_size, avoids, likes or note.")
    return Result("ok", NOTED, command=c.Remember((statement,), extraction.is_private(view.text)))


def forget(view: View, quote: str, key: str = "") -> Result:
    """Forget a memory on request. quote: the words of <message> that ask for it. key: from <memories>."""
    if not quote.strip() or fold(quote.strip()) not in fold(view.text):
        raise Invalid("quote must be words of the message.")
    if fact := view.fact(key):
        _, attribute, *_ = key.split(".")
        return _taken(
            c.Forget(extraction.Target("named", extraction.Question(fact.subject, (attribute,), _words_of(fact))))
        )
    return _taken(c.Forget(extraction.read(quote, timezone.localtime(view.now), act="forget").forget))


def call_person(view: View) -> Result:
    """Hand the chat to staff, when the customer asks for a person."""
    return _taken(c.Handoff())


TOOLS: dict[str, Callable[..., Result]] = {
    tool.__name__: tool
    for tool in (start_task, amend_task, drop_task, resume_task, *lookups.TOOLS, remember, forget, call_person)
}


def schemas() -> tuple[dict[str, Any], ...]:
    """In OpenAI's format, and the same on every turn."""
    return tuple({"type": "function", "function": _schema(name)} for name in TOOLS)


def run(view: View, name: str, arguments: str) -> Result:
    """A call that makes no sense changes nothing, and its result says why."""
    if name not in TOOLS:
        return Result("error", f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    try:
        given = {key: value for key, value in _parsed(arguments).items() if value is not None}
        return TOOLS[name](view, **dict(_arguments(name).model_validate(given)))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return Result("error", f"Invalid arguments. {'; '.join(faults)}"[:300])
    except Invalid as error:
        return Result("error", str(error))


def storable(view: View, arguments: str) -> str:
    """A call's arguments as they go back to the model and into the trace: masked, and always valid JSON."""

    def masked(value: Any, name: str = "") -> Any:
        match value:
            case dict():
                return {masked(key): masked(each, key) for key, each in value.items()}
            case list():
                return list(map(masked, value))
            case str() if name != "order_id" or value not in view.orders:
                return mask(view.customer, value)
        return value

    try:
        return json.dumps(masked(_parsed(arguments)), ensure_ascii=False)
    except Invalid:
        return "{}"


def _taken(command: c.Command) -> Result:
    return Result("ok", TAKEN, command=command)


def _words_of(fact: Fact) -> frozenset[str]:
    return frozenset(lexical.words(fact.value)) if fact.key.count(".") > 1 else frozenset()


def _target(view: View, order_id: str, items: list[str] | None) -> c.Target:
    number = order_number(order_id)
    order = view.order(number)
    if number and order is None:
        found = mentions.of_items(fold(number[:200]), view.orders.values())  # "the order with the lamp"
        if not (found and items):
            holding = {each: () for mention in found for each, _ in mention.keys}
            return c.Target(dict(holding), scope="all") if holding else _unknown(view, number)
    named: dict[str, list[Line]] = {number: []} if order else {}
    for words in (items or [])[:20]:
        count = re.match(r"(\d{1,6}) ?[x×] ?", words)
        found = mentions.of_items(
            fold(words[count.end() if count else 0 :][:200]), [order] if order else view.orders.values()
        )
        keys = [key for mention in found for key in mention.keys]
        if not keys or len({each for each, _ in keys}) < len(keys):
            raise Invalid(
                f"{words[:60]!r} fits no one item. Name it as find_orders does, with its options in brackets."
            )
        for each, index in keys:
            bought = (order or view.orders[each]).items[index]["quantity"]
            named.setdefault(each, []).append(Line(index, int(count[1]) if count else bought))
    return c.Target({each: tuple(lines) for each, lines in named.items()}, scope="all" if order and not items else "")


def _unknown(view: View, number: str) -> c.Target:
    """The customer is told that there is no such order only if they named it."""
    if not any(fold(number) in fold(text) for text in (view.text, *view.said_before)):
        raise Invalid("order_id: the customer did not give that. Leave it out, and name the items.")
    is_a_number = any(map(str.isdigit, number)) or references.find(number)
    return c.Target(unknown_number=number[:64]) if is_a_number else c.Target(unknown_item=True)


def _fields(
    view: View, task: Task, target: c.Target, fields: dict[str, str] | None, *, amending: bool
) -> dict[str, str]:
    """The built-in reader makes values of the words that the model picked out."""
    given = {
        name: c.AS_BEFORE if words == "as_before" else mask(view.customer, words)
        for name, value in (fields or {}).items()
        if name in task.fields and (words := value.strip())
    }
    if given.get("address", c.AS_BEFORE) != c.AS_BEFORE:
        address = _address(view, given.pop("address"), amending=amending)
        return given | address
    return _exchange(view, target, given) if task.change == "exchange" else given


def _address(view: View, words: str, *, amending: bool) -> dict[str, str]:
    if not references.find(words) and address_words.could_be_address(words) and words in view.text:
        words = references.store(view.customer, "ADDRESS", words)
    so_far = view.state.details.get("address", "") if amending else ""
    return address_words.read(words, view.customer, so_far if "[" in so_far else "")


def _exchange(view: View, target: c.Target, given: dict[str, str]) -> dict[str, str]:
    """ "One size up" becomes a step, and "the green ones" the catalogue's green."""
    given = given | ({"replacement": c.SAME} if given.get("replacement") == "same" else {})
    number, lines = next(iter(target.orders.items()), (view.state.order_id, view.state.items))
    order = view.order(number)
    item = order.items[lines[0].index if lines else 0] if order and len(lines or order.items) == 1 else None
    values = exchange_words.wearer(view.text, view) | ({"size_step": "0"} if "size" in given else {})
    for name in ("size", "replacement"):
        if (words := given.get(name, c.SAME)) not in (c.SAME, c.AS_BEFORE):
            read = exchange_words.read(parse(words, view), [(0, len(words))], item, view, asked=name)
            if any(map(read.get, ("size", "size_step", name))):
                given, values = {k: v for k, v in given.items() if k != name}, values | read
    return given | values


def _parsed(arguments: str) -> dict[str, Any]:
    try:
        parsed = json.loads(arguments.replace("\\u0000", "") or "{}", parse_constant=str)
        json.dumps(parsed, ensure_ascii=False).encode()  # refuses a lone surrogate
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise Invalid("The arguments are not a JSON object.")
    return parsed


@cache
def _arguments(name: str) -> type[BaseModel]:
    _view, *parameters = inspect.signature(TOOLS[name]).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
    }
    return create_model(name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)


def _tasks() -> list[str]:
    return [name for name, task in declared().items() if task.on_the_agenda]


def _schema(name: str) -> dict[str, Any]:
    fields = _arguments(name).model_fields
    details = ", ".join(dict.fromkeys(field for task in declared().values() for field in task.fields))
    special: dict[str, dict[str, Any]] = {
        "items": {"type": "array", "items": {"type": "string"}},
        "fields": {"type": "object"},
    }
    if name == "start_task":
        special["task"] = {"type": "string", "enum": _tasks()}
        special["order_id"] = {"type": "string", "description": "Its number, or the name of anything in it"}
        special["items"] |= {"description": 'Names, like "mug" or "1 x mug". None: the whole order'}
        special["fields"] |= {
            "description": f'In the customer\'s own words, or "as_before": {details}. replacement may be "same"'
        }
    parameters: dict[str, Any] = {
        "type": "object",
        "properties": {field: special.get(field, {"type": "string"}) for field in fields},
    }
    if required := [field for field, info in fields.items() if info.is_required()]:
        parameters["required"] = required
    return {"name": name, "description": inspect.getdoc(TOOLS[name]), "parameters": parameters}
