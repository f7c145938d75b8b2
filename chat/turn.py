"""One turn: read the message, recall, plan, then store the reply, the state and the trace together."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.db import transaction

from chat.context.build import build
from chat.dialogue.interpret import interpret
from chat.planners.loop import plan
from chat.planning import Reply, Turn
from chat.traces.recording import record
from language import lexical, llm
from memory import facts, provenance
from memory.recall.search import for_turn
from memory.tasks import after_turn
from sessions_app import changes, handoff, hot, messages, transitions
from sessions_app.models import Message, Session

LONGEST_BURST = 6


def take_turn(session: Session, fragments: list[Message], runner: uuid.UUID) -> None:
    turn = _begin(session, fragments)
    with _timed(turn, "understand"):
        reply = interpret(turn)
    if reply is None:
        with _timed(turn, "recall"):
            first = not any(said.role == Message.Role.CUSTOMER for said in turn.history)
            turn.recalled = for_turn(turn.customer, session, turn.text, turn.state, first)
        with _timed(turn, "plan"):
            reply = plan(turn)
    else:
        build(turn)
    _finish(turn, reply, fragments, runner)


def _begin(session: Session, fragments: list[Message]) -> Turn:
    first, text = fragments[0], "\n".join(fragment.text for fragment in fragments)
    history = [said for said in hot.recent(session) if said.id < first.pk or said.role != Message.Role.CUSTOMER]
    return Turn(
        customer=session.customer,
        session=session,
        message=fragments[-1],
        text=text,
        language=lexical.language_of(text) or session.language or session.customer.language or "en",
        state=transitions.from_json(hot.state(session)),
        history=history,
        facts=facts.current(session.customer, session),
        earlier=tuple(fragments[:-1]),
        crossed=any(said.id > first.pk for said in history),
    )


@transaction.atomic
def _finish(turn: Turn, reply: Reply, fragments: list[Message], runner: uuid.UUID) -> None:
    """Unless it reports a change that was carried out, a reply that events have overtaken is dropped."""
    session = turn.session
    changes.lock(session)
    if session.runner != runner:
        return
    staff_came = session.handler != Session.Handler.ASSISTANT or transitions.load(session).version != turn.state.version
    if not turn.acted and (staff_came or _burst_goes_on(turn, fragments)):
        return
    Message.objects.filter(pk__in=[each.pk for each in fragments]).update(pending=False, understood=turn.understood)
    answer = messages.append_locked(
        session,
        Message.Role.ASSISTANT,
        reply.text,
        reply_to=turn.message,
        extras=extras_of(reply),
        session_fields={"language": turn.language, "mood": turn.mood or session.mood},
    )
    if not staff_came:
        turn.state = transitions.save(session, turn.state, "; ".join(turn.causes) or "message")
    if turn.handoff:
        handoff.request(session, turn.handoff)
    _mark_used(turn, reply)
    provenance.record(answer, reply.memory_ids, ())
    after_turn(session.customer_id)
    record(turn, answer)


def _mark_used(turn: Turn, reply: Reply) -> None:
    """What was recalled for a turn, or relied on by its reply, starts its decay again."""
    just_told = {fact.id for fact in turn.facts if fact.source_message_id == turn.message.pk}
    fact_ids = {*reply.memory_ids, *(each.id for each in turn.recalled if each.kind == "fact")} - just_told
    summary_ids = [each.id for each in turn.recalled if each.kind == "summary"]
    facts.mark_used(turn.customer, fact_ids, turn.session, summary_ids)


def extras_of(reply: Reply) -> dict[str, Any]:
    parts = {name: value for name, value in asdict(reply).items() if value and name != "text"}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in parts.items()}


def may_join(fragments: list[Message], later: Message) -> bool:
    """Only a model is slow enough for a burst to pile up. A pressed button is always a turn of its own."""
    typed = not any(message.extras.get("action") for message in (*fragments, later))
    return llm.configured() and typed and len(fragments) < LONGEST_BURST


def _burst_goes_on(turn: Turn, fragments: list[Message]) -> bool:
    if not llm.configured() or turn.handoff:
        return False
    later = [message for message in messages.pending(turn.session.pk) if message.pk > turn.message.pk]
    return bool(later) and may_join(fragments, later[0])


@contextmanager
def _timed(turn: Turn, stage: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    turn.timings[stage] = round((time.perf_counter() - began) * 1000, 1)
