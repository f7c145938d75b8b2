"""From what a message asks for to the commands that start it."""

from collections.abc import Sequence
from dataclasses import replace

from chat import commands as c
from chat.commands import Target
from chat.readers.builtin import exchange_words, field_words, questions, targets
from chat.readers.builtin.field_words import Said
from chat.readers.builtin.parsing import Clause, Parsed
from chat.readers.builtin.requests import Ask
from chat.tasks import Task, declared
from chat.view import View

# The tasks whose own values look like order numbers.
WITH_NUMBERS = ("return_parcel", "change_address", "invoice")


def commands_for(ask: Ask, parsed: Parsed, view: View) -> list[c.Command]:
    name = {"compensation": "request", "repayment": "policy"}.get(ask.family, ask.family)
    if ask.label == "track_refund.promise":
        return [c.AskPromise(chasing=True)]
    if name == "product":
        return [questions.about_products(parsed, ask.clauses, ask.label, view)]
    if name == "report":
        return [_report(ask, parsed, view)]
    if (task := declared().get(name)) is None:
        return []
    if task.tool == "call_person":
        return [c.Handoff()]
    if task.tool == "search_articles":
        return [questions.about_the_shop(parsed.words(ask.clauses), view)]
    return start(task, ask, parsed, view) if task.on_the_agenda else []


def start(task: Task, ask: Ask, parsed: Parsed, view: View) -> list[c.Command]:
    numbers = task.name not in WITH_NUMBERS or (
        any(each.has("the_order") for each in ask.own) and not parsed.has("unit")
    )
    found = targets.find(parsed, view, task.name, ask.own, ask.others, numbers=numbers)
    if ask.label == "missing_item.parcel":
        found = [each if any(each.orders.values()) else replace(each, scope="all") for each in found]
    named = [number for each in found for number in each.orders]
    said = Said(parsed, ask.clauses, view, order=view.order(named[0]) if len(named) == 1 else None)
    fields = field_words.read(task, said)
    if "reason" in task.required and "reason" not in fields and any(map(field_words.may_tell_a_fault, ask.others)):
        fields |= {"reason": parsed.words(ask.others), "fault_kind": "defect"}
    if task.change != "exchange":
        return [c.Start(task.name, target, fields, said.text) for target in found]
    by_item = [replace(each, scope="") if any(each.orders.values()) else each for each in found]
    wishes = [wish for each in by_item for wish in exchanges(each, ask.clauses, parsed, view)]
    return [c.Start(task.name, target, fields | wanted, said.text) for target, wanted in wishes]


def exchanges(
    target: Target, clauses: Sequence[Clause], parsed: Parsed, view: View, asked: str | None = None
) -> list[tuple[Target, dict[str, str]]]:
    """Each item has its own wish: the words from its name to the next item's."""
    number, lines = next(iter(target.orders.items()), (view.state.order_id, view.state.items))
    order = view.order(number) or (next(iter(view.orders.values())) if len(view.orders) == 1 else None)
    spans = [(each.start, each.end) for each in clauses]
    if order is None or len(lines) < 2 or len(target.orders) > 1:
        indexes = [line.index for line in lines] or ([0] if order and len(order.items) == 1 else [])
        item = order.items[indexes[0]] if order and indexes else None
        return [
            (target, exchange_words.read(parsed, _own_part(parsed, spans, number, indexes), item, view, asked=asked))
        ]
    found = []
    for line in reversed(lines):
        own = _own_part(parsed, spans, order.number, [line.index])
        wanted = exchange_words.read(parsed, own, order.items[line.index], view, asked=None)
        wanted = wanted or exchange_words.read(parsed, spans, order.items[line.index], view, asked=None)
        found.append((replace(target, orders={order.number: (line,)}), wanted))
    return found[::-1]


def _own_part(
    parsed: Parsed, spans: list[tuple[int, int]], number: str | None, indexes: list[int]
) -> list[tuple[int, int]]:
    """Without the stretches that follow the name of another item which is to be exchanged."""
    names = [each for each in parsed.items if any(start <= each.start < end for start, end in spans)]
    mine = [each for each in names if any((number, index) in each.keys for index in indexes)]
    is_replacement = [each for each in names if exchange_words.is_asked_for(parsed, each.start)]
    others = [
        each
        for each in names
        if each not in mine and each not in is_replacement and not set(each.keys) & {k for m in mine for k in m.keys}
    ]
    if not mine or not others:
        return spans
    ends = [min((other.start for other in others if other.start > each.start), default=spans[-1][1]) for each in mine]
    return [
        (each.start if any(o.start < each.start for o in others) else spans[0][0], end)
        for each, end in zip(mine, ends, strict=True)
    ]


def _report(ask: Ask, parsed: Parsed, view: View) -> c.Report:
    [target, *_] = targets.find(parsed, view, "report", ask.own, ask.others)
    declines = bool(parsed.whole.negated) or any(
        each.guess.label in ("answer.decline", "answer.keep")
        for each in parsed.clauses
        if not any(map(each.holds, parsed.items))
    )
    telling = [
        each
        for each in ask.clauses
        if each in ask.own or each.guess.family in ("report", "complaint") or each.guess.label == "answer.context"
    ]
    kind = field_words.fault_kind(ask.clauses) or field_words.FAULT_KINDS[ask.label]
    return c.Report(target, parsed.words(telling), kind, wants_remedy=not declines)  # type: ignore[arg-type]
