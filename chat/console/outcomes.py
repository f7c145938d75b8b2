"""How an ended chat went. It is a success only if everything asked in it was dealt with, and nothing was disputed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from django.db.models import Sum
from django.utils import timezone

from chat.console.models import Outcome
from chat.traces.models import Trace
from language import lexical
from sessions_app import transitions
from sessions_app.models import Message, Session
from sessions_app.state import State

Kind = Outcome.Kind
POOR_RATING = 2
COMING_BACK = timedelta(days=7)


@dataclass(frozen=True)
class Exchange:
    """A customer's message, and what came of it."""

    asked: str
    answer: str
    result: str
    pressed: bool = False
    unhelpful: bool = False


def record(session: Session, messages: Sequence[Message]) -> None:
    """For a caller that holds the customer's lock."""
    state = transitions.load(session)
    moves = list(session.transitions.values_list("to_status", "changes"))
    kind = _judge(session, messages, state, finished=any(status == "finished" for status, _ in moves))
    orders = {state.order_id, *(case.order_id for case in state.cases), *(move.get("order_id") for _, move in moves)}
    usage = Trace.objects.filter(session=session).aggregate(
        prompt_tokens=Sum("prompt_tokens", default=0),
        completion_tokens=Sum("completion_tokens", default=0),
        cost=Sum("cost"),
    )
    figures = {
        "day": timezone.localdate(session.created_at),
        "kind": kind,
        "handoff_reason": session.handoff_reason,
        "rating": session.rating,
        "orders": sorted(filter(None, orders)) if kind in Outcome.RATED else [],
        "spared": sum(bool(message.extras.get("spared")) for message in messages),
    }
    # Traces expire before chats do, so a later look may find fewer tokens, but never that there were none.
    Outcome.objects.update_or_create(session=session, defaults=figures | {name: n for name, n in usage.items() if n})
    if figures["orders"]:
        _mark_returns(session)


def _judge(session: Session, messages: Sequence[Message], state: State, *, finished: bool) -> Outcome.Kind:
    exchanges = _exchanges(messages)
    if not exchanges:
        return Kind.EMPTY
    if session.handed_off_at:
        return Kind.HANDED_OVER
    serious = [each for each in exchanges if each.result != "chatted"]
    disputed = any(each.unhelpful for each in exchanges) or (session.rating or 5) <= POOR_RATING
    if disputed or _answer_repeated(serious) or _miss_left(serious):
        return Kind.NOT_UNDERSTOOD
    if not serious:
        return Kind.SMALL_TALK
    first_release = not any("result" in message.extras for message in messages)
    settled = first_release and state.current_step in ("ticket_created", "changed", "refused")
    if (serious[-1].result == "asked" and not settled) or _left_open(state, since=messages[0].pk):
        return Kind.ABANDONED
    if any(each.result == "done" for each in serious) or (finished and first_release):
        return Kind.DONE
    return Kind.ABANDONED if state.current_step == "dropped" else Kind.ANSWERED


def _exchanges(messages: Sequence[Message]) -> list[Exchange]:
    """Of a burst of messages only the last has a reply. A last message with none was never dealt with."""
    replies = {message.reply_to_id: message for message in messages}
    asked = [message for message in messages if message.role == Message.Role.CUSTOMER]
    found = [
        Exchange(each.text, reply.text, _result(each, reply), "action" in each.extras, "unhelpful" in reply.extras)
        for each in asked
        if (reply := replies.get(each.pk))
    ]
    if asked and asked[-1].pk not in replies:
        found.append(Exchange(asked[-1].text, "", "not_understood"))
    return found


def _result(asked: Message, reply: Message) -> str:
    if reply.extras.get("unanswered"):
        return "not_understood"
    if "result" in reply.extras:
        return reply.extras["result"]
    # A reply from release 0.1.0 has no result, and nor has the apology for a turn that failed.
    if reply.extras.get("sources"):
        return "answered"
    if set(asked.understood) <= {"other"}:
        return "not_understood"
    if set(asked.understood) <= {"smalltalk", "memory"}:
        return "chatted"
    return "answered" if set(asked.understood) <= {"track_order", "track_refund", "answer", "smalltalk"} else "asked"


def _left_open(state: State, since: int) -> bool:
    """What an earlier visit left, and this one only offered again, does not count."""
    set_aside = [request.asked_in for request in state.waiting]
    unfinished = [case.message for case in state.cases if case.outcome == "unfinished"]
    return state.in_hand is not None or any(message >= since for message in (*set_aside, *unfinished))


def _answer_repeated(exchanges: Sequence[Exchange]) -> bool:
    """Someone who asks again and gets the same answer was not helped by it."""
    return any(a.result == b.result == "answered" and a.answer == b.answer for a, b in pairwise(exchanges))


def _miss_left(exchanges: Sequence[Exchange]) -> bool:
    """A miss is made good if the customer then gets on with the same matter, and not if they turn to another."""
    missed: list[Exchange] = []
    in_task = False
    for each in exchanges:
        if each.result == "not_understood":
            missed.append(each)
            continue
        words = set(lexical.terms(each.asked))
        fumbled_answer = in_task and each.result in ("asked", "done")
        if not (each.pressed or fumbled_answer or all(_reworded(miss, words) for miss in missed)):
            return True
        missed, in_task = [], each.result == "asked"
    return bool(missed)


def _reworded(miss: Exchange, words: set[str]) -> bool:
    own = set(lexical.terms(miss.asked))
    return 2 * len(own & words) >= len(own)


def _mark_returns(session: Session) -> None:
    """Marks the chat that did not settle the matter. Chats can be recorded in any order, so it looks both ways."""
    around = (session.started_at - 2 * COMING_BACK, (session.ended_at or session.started_at) + COMING_BACK)
    nearby = Outcome.objects.filter(session__customer=session.customer_id, session__started_at__range=around)
    chats = list(nearby.values_list("pk", "session__started_at", "session__last_active_at", "orders"))
    followed = [
        pk
        for pk, began, left, orders in chats
        if any(began < again <= left + COMING_BACK and set(orders) & set(about) for _, again, _, about in chats)
    ]
    Outcome.objects.filter(pk__in=followed, came_back=False).update(came_back=True)
