"""What every reader's commands must pass: consent, ownership and quoted evidence."""

from collections.abc import Sequence
from dataclasses import replace

from chat import commands as c
from chat import goods
from chat.readers import consent
from chat.tasks import declared
from chat.view import View
from customers.vault import references
from language import lexical, options
from language.amounts import chinese_numbers
from shop.catalogue import search
from shop.items import Line

MARKS = (c.WANTED, c.DECLINED, c.AS_BEFORE, c.SAME)


def apply(commands: Sequence[c.Command], view: View) -> list[c.Command]:
    checked = (
        _consented(each, commands, view) if isinstance(each, c.Confirm) else _checked(each, view) for each in commands
    )
    return list(filter(None, checked))


def _consented(command: c.Confirm, commands: Sequence[c.Command], view: View) -> c.Command:
    pressed = view.message.extras.get("action") == f"confirm:{command.proposal}"
    if pressed or consent.read(view) == command:
        return command
    alone = all(consent.leaves_alone(each, view) for each in commands)
    return command if alone and consent.among_other_words(view) == command else c.Remark("doubtful_yes")


def _checked(command: c.Command, view: View) -> c.Command | None:
    if isinstance(command, c.Affirm | c.Settle) and not view.message.extras.get("action"):
        return command if command in (consent.read(view), consent.refusal(view)) else None
    if isinstance(command, c.Start | c.Amend | c.Report | c.Clarify):
        command = replace(command, target=_owned(command.target, view))
    if isinstance(command, c.Start | c.Amend):
        task = declared().get(command.task if isinstance(command, c.Start) else view.state.intent or "")
        if task is None or not task.on_the_agenda:
            return None
        return replace(
            command,
            fields={k: v for k, v in command.fields.items() if k not in task.fields or _is_quoted(k, v, command, view)},
        )
    return command


def _owned(target: c.Target, view: View) -> c.Target:
    """Someone else's order becomes one that does not exist, and nobody asks for more than they bought."""
    orders = {}
    for number, lines in target.orders.items():
        if (order := view.order(number)) is None:
            return c.Target(unknown_number=number[:64])
        bought = {index: item["quantity"] for index, item in enumerate(order.items)}
        capped = (Line(line.index, min(line.quantity, bought.get(line.index, 0))) for line in lines)
        orders[number] = tuple(line for line in capped if line.quantity > 0)
        if lines and not orders[number]:
            return c.Target(unknown_item=True)
    return replace(target, orders=orders)


def _is_quoted(name: str, value: str, command: c.Start | c.Amend, view: View) -> bool:
    """A value is made of the customer's own words, or is one that the catalogue offers for the item."""
    state = view.state
    proposed = state.proposal.details if state.proposal else {}
    sources = [view.text, *view.said_before, state.topic, *state.details.values(), *proposed.values()]
    if value in MARKS or any(value in source for source in sources):
        return True
    if name in ("size", "replacement") and all(
        _is_an_option(each, sources, command, view) for each in goods.values_in(value)
    ):
        return True
    if name == "address":  # A flat number or a correction is joined to the order's own address.
        sources += [order.address for order in view.orders.values() if order.status == "pending"]
    value, *sources = references.restore_many(view.customer, [value, *sources])
    return _pieces(value) <= set().union(*map(_pieces, sources))


def _is_an_option(value: str, sources: list[str], command: c.Start | c.Amend, view: View) -> bool:
    if any(options.find(lexical.normalise(source), [value]) for source in sources):
        return True
    if value.isdigit() and int(value) in chinese_numbers(view.text):
        return True
    if "product" in command.fields:  # It is exchanged for another product, whose name this is.
        return [value] == [each.name for each in search.load([int(command.fields["product"])])]
    named = command.target.orders or {view.state.order_id or "": view.state.items}
    items = [
        order.items[line.index] for number, lines in named.items() if (order := view.order(number)) for line in lines
    ]
    variants = [
        each for bought in filter(None, map(search.variant_of, items)) for each in bought.product.variants.all()
    ]
    return any(goods.same(value, offered) for each in variants for offered in each.options.values())


def _pieces(text: str) -> set[str]:
    """Words and numbers; Chinese by the character, since a part may be cut from a longer word."""
    spaced = "".join(
        each if each.isascii() and each.isalnum() else f" {each} " if each.isalnum() else " "
        for each in lexical.normalise(text)
    )
    return set(spaced.split())
