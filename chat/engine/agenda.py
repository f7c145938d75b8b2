"""Starting, amending, dropping and resuming requests."""

from dataclasses import replace

from chat.commands import AS_BEFORE, WANTED, Amend, Drop, Resume, Start, Target
from chat.engine import cases, choosing, progress
from chat.engine.step import Step
from chat.tasks import Task, declared
from chat.view import View
from chat.wording.speech import say
from sessions_app.state import Request

LONGEST_VALUE = 600
# What still holds when a request moves to another item, or becomes another remedy.
ABOUT_THE_REQUEST = ("address", "complaint", "email", "note", "scope", "tax_number", "title", "wearer", "wish")


def start(step: Step, view: View, command: Start) -> Step:
    """Queues the request ahead of anything older. One for the task in hand, about the same things, amends it."""
    task, in_hand = declared()[command.task], step.state.in_hand
    if in_hand and in_hand.intent == task.name and _same_things(in_hand, command.target):
        return amend(step, view, Amend(command.target, command.fields, command.words))
    earlier = next((each for each in step.state.waiting if each.intent == task.name and not each.queued), None)
    if earlier and not command.target.names_something:
        news = {
            name: value for name, value in command.fields.items() if value != AS_BEFORE or not earlier.details.get(name)
        }
        again = replace(earlier, details=merge(earlier.details, news))
        return _queue(step.set(waiting=tuple(each for each in step.state.waiting if each != earlier)), [again])
    replaced = in_hand if in_hand and in_hand.intent in task.replaces else None
    request = Request(task.name, details=merge({}, command.fields), asked_in=view.message.pk, words=command.words)
    step, requests = choosing.spread(step, view, task, request, command.target)
    if replaced and any(_replaces(each, replaced) for each in requests):
        step = cases.note(step, view, replaced.intent, replaced.order_id, (), outcome="dropped")
    return _queue(step, [_inheriting(each, replaced) for each in requests])


def amend(step: Step, view: View, command: Amend) -> Step:
    request, task = step.state.in_hand, step.task
    if request is None or task is None:
        return step
    first, further = request, list[Request]()
    if command.target.names_something or command.target.scope:
        step, (first, *further) = choosing.spread(step, view, task, request, command.target)
        moved = request.order_id not in (None, first.order_id) or (request.items and _apart(request, first))
        first = replace(first, details=_kept(first.details)) if moved else first
    amended = replace(first, details=merge(first.details, command.fields), words=_joined(first.words, command.words))
    if replace(amended, words=request.words) != request:
        answered = {*command.fields, *(("order", "items") if first != request else ()), "confirmation"}
        times = {question: count for question, count in step.state.times_asked.items() if question not in answered}
        unchanged = {
            name for name in command.fields if amended.details.get(name) in (WANTED, request.details.get(name))
        }
        times |= {name: count for name, count in step.state.times_asked.items() if name in unchanged}
        step = progress.take(step.set(times_asked=times, balked=False), amended)
    return step.set(waiting=(*(replace(each, queued=True) for each in further), *step.state.waiting))


def drop(step: Step, view: View, command: Drop) -> Step:
    state = step.state
    named = [each for each in state.requests if command.task is None or each.intent in _rivals(command.task)]
    gone = named if command.task else named[:1]
    for request in gone:
        step = cases.note(step, view, request.intent, request.order_id, (), outcome="dropped")
    step = step.set(waiting=tuple(each for each in state.waiting if each not in gone))
    if state.in_hand in gone:
        step = progress.drop(step)
    if command.quietly:
        return step
    if not gone and state.current_step == "changed" and command.task is None:
        return choosing.offer_person(step.say("too_late_to_drop"))
    if not gone and view.open_tickets:
        return step.say("acknowledged").say("ticket_status", ticket=view.open_tickets[0])
    return step.say("dropped" if gone else "nothing_submitted")


def resume(step: Step, view: View, command: Resume) -> Step:
    state = step.state
    request = next(iter([each for each in state.requests if each.intent == command.task] or state.requests), None)
    if request is None:
        return step.say("nothing_to_resume").say("how_can_i_help")
    step = step.set(times_asked={}, balked=False)
    if request == state.in_hand:
        return step
    step = progress.take(progress.set_aside(step), request)
    return step.say("resuming", task=say("name", request.intent))


def merge(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    return old | {name: value[:LONGEST_VALUE] for name, value in new.items() if value != WANTED or name not in old}


def _queue(step: Step, requests: list[Request]) -> Step:
    """Those of this message keep their order, but its questions go before its changes."""
    asks_for_a_change, interrupted = declared()[requests[0].intent].proposes, step.state.in_hand
    step = progress.set_aside(step)
    if not asks_for_a_change:  # after a look-up, the open question is put again
        step = step.set(waiting=tuple(replace(r, queued=True) if r == interrupted else r for r in step.state.waiting))
    this_message = [each for each in step.state.waiting if each.queued and each.asked_in == requests[0].asked_in]
    older = [each for each in step.state.waiting if each not in this_message]
    new = [replace(each, queued=True) for each in requests]
    new = [*(each for each in this_message if not any(_replaces(later, each, same=True) for later in new)), *new]
    older = [each for each in older if not any(_replaces(later, each) for later in new)]
    new.sort(key=lambda each: declared()[each.intent].proposes)
    step = step.set(times_asked={}, balked=False) if asks_for_a_change or not interrupted else step
    return step.set(waiting=(*new, *older))


def _replaces(new: Request, old: Request, *, same: bool = False) -> bool:
    rivals = old.intent == new.intent or (not same and old.intent in declared()[new.intent].replaces)
    return rivals and old.order_id in (None, new.order_id) and not _apart(old, new)


def _apart(one: Request, other: Request) -> bool:
    mine, theirs = ({line.index for line in each.items} for each in (one, other))
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def _same_things(request: Request, target: Target) -> bool:
    if request.order_id is None or not target.orders:
        return True
    return request.order_id in target.orders and not _apart(
        request, replace(request, items=target.orders[request.order_id])
    )


def _inheriting(request: Request, old: Request | None) -> Request:
    """The reason given for an exchange still holds when it becomes a refund."""
    if old is None or not _replaces(request, old):
        return request
    reason = old.details.get("reason") or old.details.get("complaint")
    details = {"reason": reason} | request.details if reason else request.details
    return replace(request, details=details, words=_joined(old.words, request.words))


def _kept(details: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in details.items() if name in ABOUT_THE_REQUEST}


def _joined(earlier: str, later: str) -> str:
    return (earlier if later in earlier else f"{earlier}\n{later}".strip())[: 2 * LONGEST_VALUE]


def _rivals(name: str) -> set[str]:
    """To refuse a refund is to refuse a cancellation too: both end in money back."""
    task: Task | None = declared().get(name)
    return {name, *(each.name for each in declared().values() if task and task.repays and each.repays)}
