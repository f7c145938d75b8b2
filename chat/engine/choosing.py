"""Which order and items a request is about, and asking when that is not clear."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from chat.commands import Target
from chat.engine import progress
from chat.engine.step import Step
from chat.tasks import Task
from chat.view import View
from chat.wording.speech import BREAK, Button, Items, button, say, task_button
from sessions_app.state import Request, State
from shop import items
from shop.items import Line
from shop.models import Order, Ticket

LISTED = 5
MOST_CANDIDATES = 25
MOST_ITEM_BUTTONS = 6
Named = dict[str, tuple[Line, ...]]


def spread(step: Step, view: View, task: Task, request: Request, target: Target) -> tuple[Step, list[Request]]:
    """The request for each order that is meant or, failing that, one with the orders to choose from."""
    if task.order == "none":
        return step, [request]
    request = replace(request, details=request.details | ({"scope": target.scope} if target.scope else {}))
    if target.unknown_number or (target.unknown_item and not target.orders):
        step = _not_found(step, view, task, target)
        return step, [_choosing(request, {} if task.order == "optional" else _pool(view, task, target))]
    named = _meant(step, view, task, request, target)
    if len(named) == 1 < len(target.orders) and not task.proposes and not request.candidates:
        [(number, lines)] = named.items()  # the likely one is answered, and the others are named
        return step, [replace(_about(request, number, lines), candidates=tuple(named | target.orders))]
    if len(named) == 1 or (target.every and 0 < len(named) <= LISTED):
        return step, [_about(request, number, () if target.scope else lines) for number, lines in named.items()]
    return step, [_choosing(request, named)]


def suitable(view: View, task: Task) -> list[str]:
    return [number for number, order in view.orders.items() if suits(view, task, order)]


def suits(view: View, task: Task, order: Order) -> bool:
    if "open_ticket" in task.suits:
        return any(each.order_id == order.pk and each.status == Ticket.Status.OPEN for each in view.tickets)
    if order.status == Order.Status.DELIVERED and "returnable" in task.suits:
        window = timedelta(days=view.rules.return_window_days)
        return not order.delivered_at or view.now - order.delivered_at <= window
    return order.status in task.suits


def ask_order(step: Step, view: View, task: Task) -> Step:
    numbers = step.state.candidates or suitable(view, task) or list(view.orders)
    orders = list(filter(None, map(view.order, numbers)))
    step = progress.move(step, "waiting_for_order_id", missing_fields=("order_id",))
    if not step.may_ask("order"):
        return way_out(step)
    if not orders:
        return step.say("no_orders").ask("order", task_button("human"))
    just_shown = view.state.question == "order" and view.state.listed == _numbers(orders)
    step = step.say("which", task.name)
    step = step.say("which_again") if just_shown else show(step, orders)
    choices = [Button(say("button_order", order=order), f"order:{order.number}") for order in orders[:LISTED]]
    return step.ask("order", *choices)


def show(step: Step, orders: Sequence[Order]) -> Step:
    """A numbered list, remembered so that "the second one" can be understood."""
    for position, order in enumerate(orders[:LISTED], 1):
        step = step.add(BREAK).say("order_line", position=position, order=order)
    if len(orders) > LISTED:
        step = step.add(BREAK).say("more_orders", count=len(orders) - LISTED)
    return step.set(listed=_numbers(orders))


def lines_for(task: Task, request: Request, order: Order) -> tuple[Line, ...]:
    """Nothing, if the customer has to be asked."""
    named = tuple(line for line in request.items if line.index < len(order.items))
    scope = request.details.get("scope") or task.unnamed
    return named or (items.everything(order) if scope == "all" or len(order.items) == 1 else ())


def ask_items(step: Step, task: Task, order: Order) -> Step:
    step = progress.move(step, "waiting_for_details", missing_fields=("items",))
    if not step.may_ask("items"):
        return way_out(step)
    everything = items.everything(order)
    step = step.say("which_items", task.name, order=order)
    choices = []
    for position, line in enumerate(everything, 1):
        step = step.add(BREAK).say("item_line", position=position, item=Items(order, (line,)))
        choices.append(Button(say("button_item", item=Items(order, (line,))), _pick(order, (line,))))
    choices = [*choices[:MOST_ITEM_BUTTONS], button("everything", _pick(order, everything))]
    return step.but(picker=Items(order, everything)).ask("items", *choices)


def way_out(step: Step) -> Step:
    """In place of putting a question a third time. The task stays in hand, in case the answer comes after all."""
    if not step.may_ask("way_out"):
        return step
    times = step.state.times_asked | {"way_out": step.state.times_asked.get("way_out", 0) + 1}
    step = step.say("way_out" if times["way_out"] == 1 else "way_out_again")
    step = step.set(times_asked=times, question="person", topic=step.state.words, stop_reason="need_info")
    return step.offer(task_button("human"), task_button("request", step.state.order_id))


def offer_person(step: Step) -> Step:
    """Unless another request is about to be started."""
    if any(request.queued for request in step.state.waiting):
        return step
    return step.say("offer_person" if step.may_ask("person") else "person_is_there").ask("person", task_button("human"))


def _meant(step: Step, view: View, task: Task, request: Request, target: Target) -> Named:
    """What the words name comes first, then what is being talked about, then the only order that fits."""
    state = step.state
    if target.orders:
        named = {number: lines or request.candidate_items.get(number, ()) for number, lines in target.orders.items()}
        named = {number: _as_told(view, state, number, lines) for number, lines in named.items()}
        on_offer = {number: lines for number, lines in named.items() if number in request.candidates}
        return _fitting(view, task, on_offer or named) if len(named) > 1 and not target.every else named
    if target.every:
        offered = state.listed if request.candidates else ()
        return {number: request.candidate_items.get(number, ()) for number in offered} or _pool(view, task, target)
    just_queued = next((each for each in reversed(state.waiting) if each.asked_in == view.message.pk), None)
    focus = just_queued if just_queued and just_queued.order_id else state
    if focus.order_id and focus.order_id not in target.excluded and _follows(view, task, focus.order_id):
        return {focus.order_id: focus.items}
    return {} if task.order == "optional" else _pool(view, task, target)


def _as_told(view: View, state: State, number: str, lines: tuple[Line, ...]) -> tuple[Line, ...]:
    """After "one of the chairs is bent", "the chair" is that one."""
    told = (
        {line.index: line for line in state.items}
        if number == state.order_id and view.state.question == "choice"
        else {}
    )
    return tuple(min(line, told.get(line.index, line), key=lambda each: each.quantity) for line in lines)


def _follows(view: View, task: Task, number: str) -> bool:
    """Whether a request that names nothing is about the order in focus."""
    order = view.order(number)
    if order is None or task.tool == "list_tickets":
        return False
    return "open_ticket" not in task.suits or suits(view, task, order)


def _fitting(view: View, task: Task, named: Named) -> Named:
    orders = filter(None, map(view.order, named))
    return {order.number: named[order.number] for order in orders if suits(view, task, order)} or named


def _pool(view: View, task: Task, target: Target) -> Named:
    def left(numbers: Sequence[str]) -> Named:
        return {number: () for number in numbers if number not in target.excluded}

    return left(suitable(view, task)) or left(list(view.orders))


def _about(request: Request, number: str, lines: tuple[Line, ...]) -> Request:
    lines = lines or (request.items if request.order_id == number and "scope" not in request.details else ())
    details = {name: value for name, value in request.details.items() if name != "scope" or not lines}
    return replace(request, order_id=number, items=lines, details=details, candidates=(), candidate_items={})


def _choosing(request: Request, named: Named) -> Request:
    candidates = tuple(named)[:MOST_CANDIDATES]
    lines = {number: named[number] for number in candidates if named[number]}
    return replace(request, order_id=None, items=(), candidates=candidates, candidate_items=lines)


def _not_found(step: Step, view: View, task: Task, target: Target) -> Step:
    """Someone else's order gets the same words as one that does not exist. A guest is asked for proof instead."""
    if view.customer.is_guest:
        return step
    if target.unknown_number:
        return step.say("no_such_order", number=target.unknown_number)
    return step.say("no_such_item") if task.order == "required" and view.orders else step


def _pick(order: Order, lines: Sequence[Line]) -> str:
    return f"items:{order.number}:" + ",".join(f"{line.index}x{line.quantity}" for line in lines)


def _numbers(orders: Sequence[Order]) -> tuple[str, ...]:
    return tuple(order.number for order in orders[:LISTED])
