"""Turning a message into requests: new ones, or changes to the one in hand."""

from dataclasses import replace

from chat.dialogue import choosing, cues, fields, progress
from chat.dialogue.desk import Desk
from chat.tasks import Task, declared
from chat.understanding.orders import Resolution
from sessions_app.state import Request
from shop.models import Order

MOST_CANDIDATES = 50


def add(desk: Desk, tasks: list[Task]) -> None:
    """Queue what the message asks for, ahead of anything older. Questions go before changes."""
    requests: list[Request] = []
    for task in tasks:
        if task == desk.task:
            amend(desk, words_for(desk, task))
        else:
            focus = requests[-1].order_id if requests else desk.state.order_id
            requests += _requests(desk, task, focus)
    _queue(desk, sorted(requests, key=lambda request: declared()[request.intent].proposes))


def _queue(desk: Desk, requests: list[Request]) -> None:
    if not requests:
        return
    unique = {(request.intent, request.order_id): replace(request, queued=True) for request in requests}
    desk.turn.causes.append(f"asked for {', '.join(intent for intent, _ in unique)}")
    state = desk.state
    for request in unique.values():
        state = progress.make_room(state, request)
    desk.state = replace(state, waiting=(*unique.values(), *state.waiting))


def amend(desk: Desk, text: str) -> bool:
    """Apply an answer or a correction to the task in hand. Says whether the text held one."""
    task, request = desk.task, desk.state.in_hand
    assert task and request
    asked = desk.before.question or next(iter(desk.before.missing_fields), None)
    details = fields.read(task, text, asked)
    found = choosing.find(desk, text)
    if request.order_id is None and task.order == "required":
        found = _answer_to_which(desk, request, text, found)
    elif not _moves_order(desk, found, fields.given(details), asked):
        found = Resolution()
    moved = bool(found.matches or found.unknown_item or choosing.names_an_order(found))
    first, *further = _spread(request, choosing.pick(desk, task, text, found, None)) if moved else [request]
    if request.order_id not in (None, first.order_id):
        if cues.has("as_well", text):
            first, further = request, [replace(each, details={}) for each in (first, *further)]
        else:
            first = replace(first, details=_not_about_the_item(first.details))
    amended = replace(first, details=fields.merge(first.details, details))
    if amended != request:
        desk.state = progress.start(desk.state, amended)
    desk.update(waiting=(*(replace(each, queued=True) for each in further), *desk.state.waiting))
    return moved or bool(details)


def _answer_to_which(desk: Desk, request: Request, text: str, found: Resolution[Order]) -> Resolution[Order]:
    """Read against the orders on offer: "both", "yes" to a list of one, or a word that fits only one of them."""
    shown = tuple(desk.orders[number] for number in desk.state.listed if number in desk.orders)
    if not found.matches and (cues.has("every", text) or (desk.reading.act == "affirm" and len(shown) == 1)):
        return Resolution(shown, "position")
    on_offer = tuple(order for order in found.matches if order.number in request.candidates)
    return replace(found, matches=on_offer) if on_offer and found.by in ("date", "status") else found


def _moves_order(desk: Desk, found: Resolution[Order], details: dict[str, str], asked: str | None) -> bool:
    """Once there is an order, a postcode, a size or "it broke yesterday" must not be taken for another."""
    if found.by == "number":
        return True
    if not choosing.names_an_order(found) or (found.unknown_number and details):
        return False
    if asked in details:
        return desk.state.order_id is None
    correcting = desk.reading.act in ("correct", "deny") or not details
    return correcting or found.by not in ("date", "status", "position")


def _not_about_the_item(details: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in details.items() if name not in ("size", "replacement", "reason")}


def _requests(desk: Desk, task: Task, focus: str | None) -> list[Request]:
    words = words_for(desk, task)
    found = _order_named(desk, task, words)
    shared = task.change and sum(each.order == "required" for each in desk.asked_for) > 1
    details = fields.merge(_inherited(desk, task), fields.read(task, words if shared else desk.text))
    earlier = [each for each in desk.state.waiting if each.intent == task.name]
    if earlier and not found.matches and not choosing.names_an_order(found):
        return [replace(earlier[0], details=fields.merge(earlier[0].details, details))]
    request = Request(task.name, details=details, asked_in=desk.turn.message.pk)
    if task.order == "none":
        return [request]
    requests = _spread(request, choosing.pick(desk, task, words, found, focus))
    known = {each.order_id: each.details for each in earlier}
    return [replace(each, details=fields.merge(known.get(each.order_id, {}), details)) for each in requests]


def _inherited(desk: Desk, task: Task) -> dict[str, str]:
    """A reason given for an exchange still holds when it becomes a refund, and so does a complaint."""
    old = desk.state.in_hand
    if old is None or old.intent not in task.replaces:
        return {}
    return {name: value for name, value in fields.given(old.details).items() if name in ("reason", "complaint")}


def _spread(request: Request, pick: choosing.Pick) -> list[Request]:
    candidates = tuple(order.number for order in pick.candidates[:MOST_CANDIDATES])
    chosen = [replace(request, order_id=order.number, candidates=()) for order in pick.chosen]
    return chosen or [replace(request, order_id=None, candidates=candidates)]


def words_for(desk: Desk, task: Task) -> str:
    return ", ".join(text for text, intent in desk.reading.clauses if intent == task.name) or desk.text


def _order_named(desk: Desk, task: Task, words: str) -> Resolution[Order]:
    """In its own words if it names one there, else anywhere in the message."""
    found = choosing.find(desk, words)
    if choosing.names_an_order(found) or words == desk.text:
        return found
    anywhere = choosing.find(desk, desk.text)
    return anywhere if choosing.names_an_order(anywhere) and len(anywhere.matches) < 2 else found
