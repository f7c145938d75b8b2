"""Which order a request is about, and asking when several fit."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from chat.dialogue import cues, progress
from chat.dialogue.desk import Desk
from chat.planning import Button
from chat.tasks import Task
from chat.understanding.orders import Resolution, resolve
from chat.wording import orders as words
from shop.models import Order

LISTED = 5


class Pick(NamedTuple):
    """The orders that are meant or, failing that, those to choose from."""

    chosen: Sequence[Order] = ()
    candidates: Sequence[Order] = ()


def find(desk: Desk, text: str) -> Resolution[Order]:
    state = desk.state
    now = timezone.localtime(desk.turn.message.sent_at)
    found = resolve(text, list(desk.orders.values()), now=now, listed=state.listed, focus=state.order_id)
    # The customer's own order numbers survive masking, but a mistyped one may have been taken for a phone number.
    if not (found.matches or desk.turn.customer.is_guest) and (masked := cues.value("masked_number", text)):
        return replace(found, unknown_number=masked)
    return found


def names_an_order(found: Resolution[Order]) -> bool:
    return bool(found.unknown_number or found.excluded or found.by not in (None, "pronoun"))


def names_another_order(desk: Desk, text: str) -> bool:
    found = find(desk, text)
    meant = [order.number for order in found.matches]
    return found.unknown_item or (names_an_order(found) and meant != [desk.state.order_id])


def suitable(desk: Desk, task: Task) -> list[Order]:
    def suits(order: Order) -> bool:
        if order.status == Order.Status.DELIVERED and "returnable" in task.suits:
            return not order.delivered_at or timezone.now() - order.delivered_at <= timedelta(days=desk.window_days)
        return order.status in task.suits

    return [order for order in desk.orders.values() if suits(order)]


def pick(desk: Desk, task: Task, text: str, found: Resolution[Order], focus: str | None) -> Pick:
    """What the words name comes first, then the order being talked about, then the only one that fits."""
    if found.matches:
        return _among_matches(desk, task, text, found)
    in_focus = desk.orders.get(focus or "")
    if found.unknown_number or (found.unknown_item and not (in_focus and cues.has("pronoun", text))):
        _say_not_found(desk, task, found)
        return Pick(candidates=_pool(desk, task, found))
    if task.order == "optional":
        return Pick()
    if cues.has("overview", text) and not task.proposes:
        return _one_or_ask(list(desk.orders.values()))
    if in_focus and in_focus not in found.excluded and not cues.has("every", text):
        return Pick([in_focus])
    pool = _pool(desk, task, found)
    return Pick(pool) if cues.has("every", text) and len(pool) <= LISTED else _one_or_ask(pool)


def ask_which(desk: Desk, task: Task) -> None:
    state = desk.state
    orders = [desk.orders[number] for number in state.candidates if number in desk.orders]
    orders = orders or suitable(desk, task) or list(desk.orders.values())
    if not orders:
        desk.tell("no_orders")
        desk.state = progress.move(state, "waiting_for_order_id", missing_fields=("order_id",))
        desk.expect("order", desk.task_button("human"))
        return
    desk.tell("which", task)
    just_shown = desk.before.question == "order" and desk.before.listed == _numbers(orders)
    listing = show(desk, orders)
    desk.sentences.append(desk.voice.say("which_again") if just_shown else f"\n{listing}")
    desk.state = progress.move(desk.state, "waiting_for_order_id", missing_fields=("order_id",))
    desk.expect("order", *(_button(desk, order) for order in orders[:LISTED]))


def show(desk: Desk, orders: Sequence[Order]) -> str:
    """A numbered list, remembered so that "the second one" can be understood."""
    voice = desk.voice
    desk.update(listed=_numbers(orders))
    lines = [
        voice.say("order_line", position=position, **words.values(voice, order))
        for position, order in enumerate(orders[:LISTED], 1)
    ]
    if len(orders) > LISTED:
        lines.append(voice.say("more_orders", count=len(orders) - LISTED))
    return "\n".join(lines)


def _among_matches(desk: Desk, task: Task, text: str, found: Resolution[Order]) -> Pick:
    matches = found.matches
    if len(matches) == 1 or (len(matches) <= LISTED and _each_is_meant(desk, text, found)):
        return Pick(matches)
    all_fitting = suitable(desk, task)
    fitting = [order for order in matches if order in all_fitting]
    if task.proposes:
        return _one_or_ask(fitting or matches)
    # Any order can be looked up: the likely one is answered with the others named, or the likely ones listed first.
    others = [order for order in matches if order not in fitting]
    if len(fitting) == 1:
        desk.namesakes = [*fitting, *others]
        return Pick(fitting)
    return Pick(candidates=[*fitting, *others])


def _each_is_meant(desk: Desk, text: str, found: Resolution[Order]) -> bool:
    """ "The shoes and the jacket" means two orders; "the shoes", bought twice, means one of two."""
    if cues.has("every", text) or found.by == "position":
        return True
    apart = [find(desk, part).matches for part in cues.without("several", text).split("\n")]
    return {part[0] for part in apart if len(part) == 1} == set(found.matches)


def _pool(desk: Desk, task: Task, found: Resolution[Order]) -> list[Order]:
    def left(orders: Sequence[Order]) -> list[Order]:
        return [order for order in orders if order not in found.excluded]

    return left(suitable(desk, task)) or left(list(desk.orders.values()))


def _one_or_ask(orders: Sequence[Order]) -> Pick:
    return Pick(orders) if len(orders) == 1 else Pick(candidates=orders)


def _say_not_found(desk: Desk, task: Task, found: Resolution[Order]) -> None:
    """Someone else's order gets the same words as one that does not exist. A guest is asked for proof instead."""
    if desk.turn.customer.is_guest:
        return
    if found.unknown_number:
        desk.tell("no_such_order", number=found.unknown_number)
    elif task.order == "required" and desk.orders:
        desk.tell("no_such_item")


def _numbers(orders: Sequence[Order]) -> tuple[str, ...]:
    return tuple(order.number for order in orders[:LISTED])


def _button(desk: Desk, order: Order) -> Button:
    key = "button_order" if order.items else "order_without_items"
    return Button(desk.voice.say(key, **words.values(desk.voice, order)).strip(), f"order:{order.number}")
