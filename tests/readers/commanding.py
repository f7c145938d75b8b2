"""Models for the scripted endpoint that answer each message afresh."""

from chat import commands as c
from chat import turn
from chat.readers.model.combining import ALWAYS_BUILT_IN, HINTS
from chat.tasks import declared
from tests.scripted_llm import calls, says

MARKS = {c.AS_BEFORE: "as_before", c.SAME: "same"}


def issue_commands(endpoint, monkeypatch):
    """The model reads as the built-in reader does, and says so in tool calls. Where no tool fits, it is silent."""
    built_in = turn.builtin.read

    def read(view):
        reading = built_in(view)
        wanted = [_call(each, view) for each in reading.commands if not isinstance(each, ALWAYS_BUILT_IN)]
        endpoint.script[:] = [calls(*wanted), says("Done.")] if wanted and all(wanted) else [says(" ")]
        return reading

    monkeypatch.setattr(turn.builtin, "read", read)


def _call(command, view):
    match command:
        case c.Start(task):
            arguments = _arguments(command, task, view)
            return arguments is not None and ("start_task", {"task": task} | arguments)
        case c.Amend():
            arguments = _arguments(command, view.state.intent, view)
            return arguments is not None and ("amend_task", arguments)
        case c.Drop(task, False):
            return "drop_task", {"task": task}
        case c.Resume(task):
            return "resume_task", {"task": task}
        case c.Handoff():
            return "call_person", {}
    return None


def _arguments(command, task, view):
    target, given = command.target, {name: value for name, value in command.fields.items() if value}
    fields = {name: MARKS.get(value, value) for name, value in given.items() if name in declared()[task].fields}
    beyond_the_tools = given.keys() - fields.keys() - {*HINTS, "address_lacks", "size_step", "wearer"}
    if beyond_the_tools or given.get("size_step", "0") != "0" or c.DECLINED in fields.values():
        return None
    if len(target.orders) > 1 or target.every or target.excluded or target.unknown_item or target.scope == "some":
        return None
    number, lines = next(iter(target.orders.items()), (target.unknown_number, ()))
    items = [f"{line.quantity} x {view.order(number).items[line.index]['name']}" for line in lines]
    return {"order_id": number, "items": [] if target.scope == "all" else items, "fields": fields}
