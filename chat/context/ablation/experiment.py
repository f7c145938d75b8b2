"""Ask each dialogue's last question under each condition. It writes to the database, so give it a spare one.

The built-in planner plays everything before that question, so every planner is measured on the same past.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

from django.test.utils import override_settings

from chat.context.build import build
from chat.context.material import Material, PastTurn
from chat.context.past import pair
from chat.dialogue.interpret import interpret
from chat.planners.loop import plan
from chat.planning import Turn
from chat.replay import scripts
from chat.replay.runner import Performance, run_due_jobs
from chat.traces.log import log_of
from chat.traces.models import Trace
from language.llm.errors import InvalidRequest
from language.llm.validation import validate
from memory import facts
from memory.recall.search import for_turn
from sessions_app import hot, messages, transitions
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
    with override_settings(LLM_BASE_URL=""):
        for step in steps:
            list(performance.play(step))
        run_due_jobs()
    performance.session.refresh_from_db()
    return performance


def _ask(performance: Performance, question: Message, condition: str) -> Outcome:
    """A turn as far as its reply, which is not stored, so that it can be taken again."""
    turn, wanted = _turn(performance, question), performance.dialogue.steps[-1]
    if condition == FULL:
        turn.notes["reshape"] = lambda material: _with_every_turn(material, question)
    with override_settings(**{"CONTEXT_TOKENS": NO_BUDGET} if condition == FULL else {}):
        if reply := interpret(turn):
            build(turn)
        else:
            turn.recalled = for_turn(turn.customer, turn.session, turn.text, turn.state, False)
            reply = plan(turn)
    log = log_of(turn)
    assert log.context
    # A fallback's answer says nothing about the planner under test.
    text = "" if log.fallback else reply.text
    for key, number in performance.numbers.items():
        text = text.replace(number, f"{{{key}}}")  # as the dialogue spells it, and no size is found among its digits
    retention = sum(fact.casefold() in text.casefold() for fact in wanted.has) / len(wanted.has)
    on_course = all(getattr(turn.state, name) == value for name, value in wanted.state.items())
    return Outcome(
        condition,
        success=retention == 1 and on_course,
        retention=retention,
        repeated_calls=_repeated_calls(turn),
        tokens=log.context.tokens - log.context.reserve,
        fell_back=bool(log.fallback),
    )


def _break(performance: Performance, question: Message) -> Outcome:
    """The request that follows a tool call, with the result taken out, put to the check that guards every request."""
    turn = _turn(performance, question)
    with override_settings(LLM_BASE_URL=""):
        interpret(turn)
        plan(turn)
    try:
        validate([message for message in build(turn).messages if message["role"] != "tool"])
    except InvalidRequest:
        return Outcome(BROKEN, refused=True)
    return Outcome(BROKEN)


def _turn(performance: Performance, question: Message) -> Turn:
    session, customer = performance.session, performance.customer
    history = [said for said in hot.recent(session) if said.id < question.pk]
    language, state = performance.dialogue.language, transitions.load(session)
    return Turn(customer, session, question, question.text, language, state, history, facts.current(customer, session))


def _with_every_turn(material: Material, question: Message) -> Material:
    rows = question.session.messages.filter(pk__lt=question.pk).order_by("pk")
    said = [hot.Said(*row) for row in rows.values_list("pk", "role", "text", "sent_at")]
    turns = tuple(PastTurn(each.message.id, each.message.text, each.answer) for each in pair(said))
    return replace(material, turns=turns, topic="", summaries=(), every_turn=True)


def _repeated_calls(turn: Turn) -> int:
    """Calls that the conversation had already made, with the same arguments."""
    earlier = Trace.objects.filter(session=turn.session).values_list("tool_calls", flat=True)
    made = {(call["name"], call["arguments"]) for calls in earlier for call in calls}
    now = [(use.name, use.arguments) for step in log_of(turn).steps for use in step.uses]
    return len(now) - len(set(now) - made)
