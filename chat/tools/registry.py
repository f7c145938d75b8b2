"""The tools that both planners share. A tool's signature is its schema, and its docstring its description."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from chat.dialogue import progress
from chat.dialogue.desk import Desk
from chat.planning import Exchange, ToolCall, ToolResult, Turn
from chat.tasks import declared
from chat.tools import knowledge, orders, people, proposals
from shop.backends import ShopUnavailable

TOOLS: dict[str, Callable[..., ToolResult]] = {
    tool.__name__: tool
    for tool in (
        orders.find_orders,
        orders.get_order,
        orders.unlock_order,
        orders.list_tickets,
        proposals.check_policy,
        proposals.propose,
        knowledge.search_articles,
        knowledge.consult_memory,
        people.call_person,
    )
}


def schemas() -> list[dict[str, Any]]:
    """In OpenAI's format, and the same on every turn."""
    return [{"type": "function", "function": _schema(name)} for name in TOOLS]


def run(turn: Turn, call: ToolCall) -> ToolResult:
    """A call that makes no sense leaves the task as it was, and counts as an attempt."""
    desk = turn.desk
    try:
        arguments = _checked(call)
    except ValueError as error:
        turn.state = progress.failed(turn.state)
        return ToolResult("error", str(error))
    try:
        result = TOOLS[call.name](desk, **arguments)
    except ShopUnavailable:
        result = _unavailable(desk)
    brief = {name: value for name, value in result.data.items() if not isinstance(value, list | dict)}
    turn.causes.append(f"{call.name} {result.status}")
    desk.update(
        tools_used=tuple(dict.fromkeys([*turn.state.tools_used, call.name])),
        tool_results=turn.state.tool_results | {call.name: {"result": result.status, **brief}},
        attempts=turn.state.attempts if result.status == "error" else 0,
    )
    return result


def call(desk: Desk, name: str, **arguments: object) -> ToolResult:
    """A call made by code, recorded for the trace like a model's."""
    made = ToolCall(f"call_{len(desk.turn.exchanges)}", name, arguments)
    result = run(desk.turn, made)
    desk.turn.exchanges.append(Exchange((made,), (result,)))
    return result


def _unavailable(desk: Desk) -> ToolResult:
    desk.state = progress.failed(desk.state)
    if desk.state.attempts >= progress.TOO_MANY:
        desk.expect("person", desk.task_button("human"))
    else:
        desk.expect("retry", desk.button("retry", "yes:retry"))
    offer = desk.voice.say(f"offer_{desk.state.question}")
    return ToolResult("error", desk.voice.join([desk.voice.say("shop_unavailable"), offer]), final=True)


def _checked(call: ToolCall) -> dict[str, Any]:
    if call.name not in TOOLS:
        raise ValueError(f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    try:
        arguments = dict(_arguments(call.name).model_validate(call.arguments))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise ValueError(f"Invalid arguments. {'; '.join(faults)}"[:300]) from error
    if "task" in arguments and arguments["task"] not in _proposable():
        raise ValueError(f"Invalid arguments. task: use one of {', '.join(_proposable())}")
    return arguments


@cache
def _arguments(name: str) -> type[BaseModel]:
    _desk, *parameters = inspect.signature(TOOLS[name]).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
    }
    return create_model(name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)


def _proposable() -> list[str]:
    return [name for name, task in declared().items() if task.proposes]


def _schema(name: str) -> dict[str, Any]:
    fields = _arguments(name).model_fields
    details = dict.fromkeys(field for task in declared().values() for field in task.fields)
    special = {
        "task": {"type": "string", "enum": _proposable()},
        "details": {"type": "object", "description": f"Strings, only if the customer gave them: {', '.join(details)}"},
    }
    parameters = {
        "type": "object",
        "properties": {field: special.get(field, {"type": "string"}) for field in fields},
        "required": [field for field, info in fields.items() if info.is_required()],
    }
    return {"name": name, "description": inspect.getdoc(TOOLS[name]), "parameters": parameters}
