"""Joins a model's commands and words with the built-in reader's commands. A model only adds understanding."""

from collections.abc import Sequence
from dataclasses import replace

from chat import commands as c
from chat.commands import Reading
from chat.tasks import declared

# What the built-in reader knows better: consent is decided by rule, and it has the vault's references and the tagger.
ALWAYS_BUILT_IN = (c.Confirm, c.Upset, c.Prove, c.Remember, c.StopRemembering)
# What a model that only talks must not lose.
CHANGES = (c.Amend, c.Drop, c.Forget)
WORK = (c.Start, c.Resume, c.Affirm, c.Deny, c.Settle, c.Report, c.Handoff, c.AskPromise, c.AskProduct, c.Recommend)
# Fields that no tool has.
HINTS = ("fault_kind", "size_bought", "refused")


def combine(called: Sequence[c.Command], answer: c.Answer | None, built_in: Reading, *, looked_up: bool) -> Reading:
    own = [each for each in built_in.commands if isinstance(each, ALWAYS_BUILT_IN) or each == c.Remark("sent_photo")]
    notes = [each for each in (*own, *called) if isinstance(each, c.Remember)]
    own = [each for each in own if each not in notes] + ([_as_one(notes)] if notes else [])
    if work := [_completed(each, called, built_in) for each in called if each not in notes]:
        understood = Reading.of(*work, *own).understood
    else:
        work = [each for each in built_in.commands if _is_change(each) or (_is_work(each) and not looked_up)]
        understood = built_in.understood
    if answer and any(isinstance(each, c.Start | c.Amend | c.Report) for each in work):
        # The engine has its own words and question, and only a look-up can add to them.
        # Beside an answer that only the built-in reader thought of, the model's words are its whole reply, and stay.
        adds = looked_up or (not called and all(map(c.only_asks, work)))
        answer = answer if adds and (called or not answer.text.rstrip().endswith(("?", "？"))) else None
    return Reading((*own, *work, *([answer] if answer else [])), understood)


def _as_one(notes: list[c.Remember]) -> c.Remember:
    """Where two have the same key, the built-in reader's stands."""
    statements = {statement.key: statement for each in reversed(notes) for statement in each.statements}
    return c.Remember(tuple(statements.values()), any(each.private for each in notes))


def _is_change(command: c.Command) -> bool:
    return isinstance(command, CHANGES) or (isinstance(command, c.Start) and declared()[command.task].proposes)


def _is_work(command: c.Command) -> bool:
    quotes_an_article = isinstance(command, c.AskPolicy) and command.article is not None
    return isinstance(command, WORK) or quotes_an_article or command == c.Remark("restart")


def _completed(command: c.Command, called: Sequence[c.Command], built_in: Reading) -> c.Command:
    """With what the model left out, so that "return the mug" never grows into the whole order."""
    if isinstance(command, c.Drop):
        return replace(command, quietly=any(isinstance(each, c.Start) for each in called))
    if not isinstance(command, c.Start | c.Amend):
        return command
    alike = [each for each in built_in.commands if isinstance(each, c.Start | c.Amend)]
    hints = {name: value for each in alike for name, value in each.fields.items() if name in HINTS or not value}
    target = command.target
    if len(alike) == 1 and _is_narrower(alike[0].target, target) and _same_task(alike[0], command):
        named = alike[0].target
        target = replace(named, orders={number: named.orders[number] for number in target.orders} or named.orders)
    return replace(command, target=target, fields=hints | command.fields)


def _same_task(one: c.Start | c.Amend, other: c.Start | c.Amend) -> bool:
    """A refund and a cancellation count as one."""
    if isinstance(one, c.Start) and isinstance(other, c.Start):
        return one.task == other.task or (declared()[one.task].repays and declared()[other.task].repays)
    return type(one) is type(other)


def _is_narrower(one: c.Target, other: c.Target) -> bool:
    if not other.names_something:
        return one.names_something
    whole_orders = bool(other.orders) and not any(other.orders.values())
    return whole_orders and all(map(one.orders.get, other.orders))
