"""One turn: view, reader, checks, engine, wording, and one transaction for the reply, the state and the trace."""

import logging
import uuid
from dataclasses import dataclass, replace

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from chat import checks, engine, reply
from chat.commands import Forget, Reading, Remember, Settle, Unlearn
from chat.readers import buttons, consent
from chat.readers.builtin import reading as builtin
from chat.readers.model import reading as model
from chat.readers.model.log import TurnLog
from chat.traces.recording import record
from chat.view import View, orders_for
from chat.wording.voice import voice_for
from language import llm
from memory import facts, provenance
from memory.tasks import after_turn
from sessions_app import cache, handoff, lease, messages, transitions, unread, updates
from sessions_app.models import Message, Session

LONGEST_BURST = 6
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    reading: Reading
    step: engine.Step
    reply: reply.Reply
    log: TurnLog


def take_turn(session: Session, fragments: list[Message], runner: uuid.UUID, *, last: bool = False) -> Message | None:
    """The reply, or None if there is none or the turn has to be taken again. The `last` reply gives up the lease."""
    view = look(session, fragments)
    if session.handler != Session.Handler.ASSISTANT:
        _overhear(view)
        return None
    return _store(view, work_out(view, TurnLog()), runner, last)


def look(session: Session, fragments: list[Message]) -> View:
    recent, first = cache.recent(session), fragments[0].pk if fragments else 0
    history = tuple(said for said in recent if said.id < first or said.role != Message.Role.CUSTOMER)
    state = transitions.from_json(cache.state(session))
    state = engine.with_carried_over(session, state, greeted=bool(history)) if fragments else state
    return View(
        customer=session.customer,
        session=session,
        state=state,
        now=timezone.now(),
        messages=tuple(fragments),
        history=history,
        crossed=any(said.id > first for said in history),
        orders=orders_for(session.customer, state, " ".join(each.text for each in fragments)),
    )


def work_out(view: View, log: TurnLog) -> Outcome:
    with log.timing("understand"):
        reading = _read(view, log)
        commands = checks.apply(reading.commands, view)
    with log.timing("plan"):
        step = engine.run(view, commands)
        learnt = any(isinstance(each, Remember | Forget | Unlearn | Settle) for each in commands)
        known = facts.current(view.customer, view.session) if learnt else view.facts
        worded = reply.word(step, voice_for(view, known), view.customer)
    if log.context is None and (settings.TRACE_CONTEXT or settings.DEMO):
        model.assemble(view, reading, log)
    return Outcome(replace(reading, commands=tuple(commands)), step, worded, log)


def greet(session: Session) -> Message:
    view = look(session, [])
    step = engine.greet(view)
    worded = reply.word(step, voice_for(view, view.facts), view.customer)
    with transaction.atomic():
        unread.mark_told(Message(pk=pk) for pk in step.told_news)
        return messages.append(session, Message.Role.ASSISTANT, worded.text, extras=worded.extras)


def may_join(fragments: list[Message], later: Message) -> bool:
    """Only a model is slow enough for a burst to pile up. A button or a photo is always a turn of its own."""
    typed = not any(message.extras for message in (*fragments, later))
    return llm.available() and typed and len(fragments) < LONGEST_BURST


def _read(view: View, log: TurnLog) -> Reading:
    if action := view.message.extras.get("action"):
        return buttons.read(action, view)
    if plain_yes := consent.read(view):
        return Reading.of(plain_yes)
    log.reader, reading = "builtin", builtin.read(view)
    if llm.configured():
        try:
            return model.read(view, reading, log)
        except llm.LLMError as error:
            logger.warning("The built-in reader's commands are used. %s", error)
            log.fallback = error.code
    return reading


@transaction.atomic
def _store(view: View, outcome: Outcome, runner: uuid.UUID, last: bool) -> Message | None:
    """Unless it reports a change that was carried out, a reply that events have overtaken is dropped."""
    session, step = view.session, outcome.step
    updates.lock(session)
    if session.runner != runner:
        return None
    before = transitions.from_json(cache.state(session))
    staff_came = session.handler != Session.Handler.ASSISTANT or before.version != view.state.version
    withdrawn_meanwhile = session.customer.withdrawals != view.customer.withdrawals
    if not step.acted and (staff_came or withdrawn_meanwhile or _burst_goes_on(view, step)):
        return None
    _mark_answered(view, outcome.reading)
    cause = ", ".join(type(each).__name__ for each in outcome.reading.commands)
    state = None if staff_came else transitions.write(session, before, step.state, cause)
    fields = {"language": outcome.reply.language, "mood": step.mood or session.mood or "calm"}
    answer = messages.append_locked(
        session,
        Message.Role.ASSISTANT,
        outcome.reply.text,
        reply_to=view.message,
        extras=outcome.reply.extras,
        state=state,
        session_fields={**fields, **(lease.GIVEN_UP if last else {})},
    )
    if step.handoff:
        handoff.request(session, step.handoff)
    unread.mark_told(Message(pk=pk) for pk in step.told_news)
    facts.mark_used(view.customer, step.fact_ids, session)
    provenance.record(answer, (*step.fact_ids, *step.noted_ids), step.message_ids)
    forgot = withdrawn_meanwhile or any(isinstance(each, Forget | Unlearn) for each in outcome.reading.commands)
    record(view, outcome.reading, step.state, outcome.log, answer, redacted=forgot)
    after_turn(session.customer_id)
    return answer


def _overhear(view: View) -> None:
    reading = Reading((), ()) if view.message.extras.get("action") else builtin.read(view)
    step = engine.overhear(view, checks.apply(reading.commands, view))
    with transaction.atomic():
        updates.lock(view.session)
        _mark_answered(view, reading)
        before = transitions.load(view.session)
        state = (
            transitions.write(view.session, before, step.state, "overheard")
            if before.version == view.state.version
            else None
        )
        updates.announce(view.session, state=state, mood=step.mood or view.session.mood)
        after_turn(view.session.customer_id)


def _mark_answered(view: View, reading: Reading) -> None:
    done = {"pending": False, "understood": list(reading.understood)}
    Message.objects.filter(pk__in=[each.pk for each in view.messages]).update(**done)
    for message in view.messages:
        vars(message).update(done)


def _burst_goes_on(view: View, step: engine.Step) -> bool:
    if not llm.configured() or step.handoff:
        return False
    later = [
        message
        for message in Message.objects.filter(session=view.session, pending=True).order_by("pk")
        if message.pk > view.message.pk
    ]
    return bool(later) and may_join(list(view.messages), later[0])
