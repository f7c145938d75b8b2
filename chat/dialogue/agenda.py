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
        if task == desk.task and not cues.has("as_well", words_for(desk, task)):
            amend(desk, words_for(desk, task))
        else:
            focus = requests[-1].order_id if requests else desk.state.order_id
            requests += _requests(desk, task, focus)
    queue(desk, sorted(requests, key=lambda request: declared()[request.intent].proposes))


def queue(desk: Desk, requests: list[Request]) -> None:
    if not requests:
        return
    in_hand = desk.state.in_hand
    if in_hand and in_hand.intent == requests[0].intent and in_hand.order_id:
        requests = [in_hand, *requests]  # "The shoes too" goes after the one that is under way.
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
    first, *further = _with_orders(desk, task, request, text, answers_field=asked in fields.given(details))
    kept = first.details if request.order_id in (None, first.order_id) else _not_about_the_item(first.details)
    amended = replace(first, details=fields.merge(kept, details))
    if amended == request and not further:
        return bool(details) or _repeats_order(desk, text)
    desk.state = progress.start(desk.state, amended)
    desk.update(waiting=(*(replace(each, queued=True) for each in further), *desk.state.waiting))
    return True


def _with_orders(desk: Desk, task: Task, request: Request, text: str, *, answers_field: bool) -> list[Request]:
    """The request in hand, once for each order that the text moves it to."""
    found = choosing.find(desk, text)
    correcting = desk.reading.act in ("correct", "deny") or desk.reading.intents == ("answer",)
    if request.order_id is None and task.order == "required":
        shown = [desk.orders[number] for number in desk.state.listed if number in desk.orders]
        if not found.matches and (cues.has("every", text) or (desk.reading.act == "affirm" and len(shown) == 1)):
            found = Resolution(tuple(shown), "position")
        if narrowed := tuple(order for order in found.matches if order.number in request.candidates):
            found = replace(found, matches=narrowed) if found.by != "number" else found
        if not (found.matches or found.unknown_item or choosing.names_an_order(found)):
            return [request]
    elif not choosing.names_an_order(found):
        return [request]
    elif found.by != "number" and (
        answers_field and request.order_id or (found.by in ("date", "status") and not correcting)
    ):
        return [request]
    elif found.unknown_number and (answers_field or fields.given(fields.read(task, text))):
        return [request]  # The digits are a postcode or a tax number.
    picked = _spread(request, choosing.pick(desk, task, text, found, None))
    if request.order_id and cues.has("as_well", text):
        return [request, *(replace(each, details={}) for each in picked if each.order_id != request.order_id)]
    return picked


def _repeats_order(desk: Desk, text: str) -> bool:
    found = choosing.find(desk, text)
    return choosing.names_an_order(found) or (found.unknown_item and desk.state.order_id is None)


def _not_about_the_item(details: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in details.items() if name not in ("size", "replacement", "reason")}


def _requests(desk: Desk, task: Task, focus: str | None) -> list[Request]:
    words = words_for(desk, task)
    found = _order_named(desk, task, words)
    details = fields.merge(
        _inherited(desk, task), fields.read(task, words if len(desk.reading.clauses) > 1 else desk.text)
    )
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
