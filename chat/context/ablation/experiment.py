"""Ask each dialogue's last question under each condition. It writes to the database, so give it a spare one.

The built-in reader plays everything before that question, so every model is measured on the same past.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from django.test.utils import override_settings

from chat import turn
from chat.commands import Reading
from chat.context.material import Material, PastTurn, ToolStep, ToolUse
from chat.context.past import pair
from chat.readers.model import reading as model
from chat.readers.model.log import TurnLog
from chat.replay import scripts
from chat.replay.runner import Performance, run_due_jobs
from chat.traces.models import Trace
from language.llm.errors import InvalidRequest
from language.llm.validation import validate
from sessions_app import cache, messages
from sessions_app.models import Message

FOLDER = Path(__file__).parent
FILLER_TURNS = 40
LAST_TURNS = 6
NO_BUDGET = 1_000_000
FULL, LAST, OURS = "full history", f"last {LAST_TURNS} turns", "summary + state"
NO_FACT, BROKEN = "key fact removed", "broken trajectory"


@dataclass(frozen=True)
class Outcome:
    condition: str
    success: bool = False
    retention: float = 0
    repeated_calls: int = 0
    tokens: int = 0
    fell_back: bool = False
    refused: bool = False


def outcomes(runs: int) -> Iterator[Outcome]:
    filler = tomllib.loads((FOLDER / "filler.toml").read_text(encoding="utf-8"))
    for dialogue in scripts.load([FOLDER / "dialogues"]):
        padding = [scripts.Step(say=text) for text in islice(cycle(filler[dialogue.language]), FILLER_TURNS)]
        past = [*dialogue.steps[:-1], *padding]
        for steps, conditions in ((past, (FULL, OURS)), (past[-LAST_TURNS:], (LAST,)), (past[1:], (NO_FACT,))):
            performance = _played(dialogue, steps)
            question = messages.append(performance.session, Message.Role.CUSTOMER, dialogue.steps[-1].say or "")
            for _ in range(runs):
                yield from (_ask(performance, question, condition) for condition in conditions)
            if OURS in conditions:
                yield from (_break(performance, question) for _ in range(runs))


def _played(dialogue: scripts.Dialogue, steps: list[scripts.Step]) -> Performance:
    performance = Performance(dialogue)
    with override_settings(LLM_BASE_URL="", TRACE_CONTEXT=True):
        for step in steps:
            list(performance.play(step))
        run_due_jobs()
    performance.session.refresh_from_db()
    return performance


def _ask(performance: Performance, question: Message, condition: str) -> Outcome:
    """A turn as far as its reply, which is not stored, so that it can be taken again."""
    wanted = performance.dialogue.steps[-1]
    log = TurnLog(reshape=partial(_with_every_turn, question=question) if condition == FULL else None)
    with override_settings(TRACE_CONTEXT=True, **{"CONTEXT_TOKENS": NO_BUDGET} if condition == FULL else {}):
        taken = turn.work_out(turn.look(performance.session, [question]), log)
    assert log.context
    text = "" if log.fallback else taken.reply.text  # A fallback's answer says nothing about the model.
    for key, number in performance.numbers.items():
        text = text.replace(number, f"{{{key}}}")  # as the dialogue spells it, and no size is found among its digits
    retention = sum(fact.casefold() in text.casefold() for fact in wanted.has) / len(wanted.has)
    on_course = all(getattr(taken.step.state, name) == value for name, value in wanted.state.items())
    return Outcome(
        condition,
        success=retention == 1 and on_course,
        retention=retention,
        repeated_calls=_repeated_calls(question, log),
        tokens=log.context.tokens - log.context.reserve,
        fell_back=bool(log.fallback),
    )


def _break(performance: Performance, question: Message) -> Outcome:
    """The request that follows a tool call, with the result taken out, put to the check that guards every request."""
    call = ToolUse("call_1", "list_tickets", "{}", {"status": "empty", "message": "None.", "data": {}})
    view = turn.look(performance.session, [question])
    context = model.assemble(view, Reading.of(), TurnLog(steps=[ToolStep((call,))]))
    try:
        validate([message for message in context.messages if message["role"] != "tool"])
    except InvalidRequest:
        return Outcome(BROKEN, refused=True)
    return Outcome(BROKEN)


def _with_every_turn(material: Material, question: Message) -> Material:
    rows = question.session.messages.filter(pk__lt=question.pk).order_by("pk")
    said = [cache.Said(*row) for row in rows.values_list("pk", "role", "text", "sent_at")]
    turns = tuple(PastTurn(each.message.id, each.message.text, each.answer) for each in pair(said))
    return replace(material, turns=turns, topic="", summaries=(), every_turn=True)


def _repeated_calls(question: Message, log: TurnLog) -> int:
    """Calls that the conversation had already made, with the same arguments."""
    earlier = Trace.objects.filter(session=question.session).values_list("tool_calls", flat=True)
    made = {(call["name"], call["arguments"]) for calls in earlier for call in calls}
    now = [(use.name, use.arguments) for step in log.steps for use in step.uses]
    return len(now) - len(set(now) - made)
