"""Plan one turn: with the model if there is one, and with the built-in planner if not, or if the model fails."""

import logging
from collections.abc import Callable
from copy import copy
from dataclasses import fields, replace

from django.conf import settings

from chat.context.build import build, tool_steps
from chat.context.material import Oversized
from chat.dialogue import progress, replies
from chat.planners.builtin import BuiltinPlanner
from chat.planners.model import ModelPlanner
from chat.planning import Exchange, Reply, ToolCall, ToolResult, Turn
from chat.tools import registry
from chat.traces.log import log_of
from chat.traces.models import Trace
from language import llm

STEP_LIMIT = 5
SMALLER_BUDGET = 0.6
logger = logging.getLogger(__name__)


def plan(turn: Turn) -> Reply:
    log = log_of(turn)
    # A pressed button says exactly what is wanted, so there is nothing for a model to work out.
    if llm.configured() and not turn.message.extras.get("action"):
        restore = _checkpoint(turn)
        planner = ModelPlanner()
        try:
            reply = _with_model(turn, planner)
        except llm.LLMError as error:
            logger.warning("The built-in planner takes a turn. %s", error)
            planner.withdraw_draft(turn)
            restore()
            log.fallback = error.code
            if error.code in Trace.Overrun.values:
                log.overrun = error.code
            if error.code == "malformed":
                turn.state = progress.failed(turn.state)
        else:
            log.planner = planner.name
            return reply
    log.planner = BuiltinPlanner.name
    reply = BuiltinPlanner().step(turn)
    if not log.sent:
        build(turn)
    return reply


def _with_model(turn: Turn, planner: ModelPlanner) -> Reply:
    log = log_of(turn)
    try:
        return _steps(turn, planner, settings.CONTEXT_TOKENS)
    except llm.ContextOverflow:
        log.overrun = Trace.Overrun.OVERFLOW
        log.answers.clear()  # a smaller budget splits a long message in other places
    refused = log.sent[-1]
    prefix = refused.blocks["instructions"] + refused.blocks["tools"]
    try:
        return _steps(turn, planner, prefix + int((refused.tokens - prefix) * SMALLER_BUDGET))
    except Oversized:
        raise llm.ContextOverflow from None


def _steps(turn: Turn, planner: ModelPlanner, budget: int) -> Reply:
    log, taken = log_of(turn), 0
    while taken < STEP_LIMIT:
        outcome = planner.step(turn, build(turn, budget))
        if isinstance(outcome, Reply):
            assert log.material
            if len(log.answers) >= log.material.parts:
                return outcome
            continue
        taken += 1
        results = _run(turn, outcome)
        steps = tool_steps(turn)
        steps[-1] = replace(steps[-1], reasoning=planner.reasoning)
        if results[-1].final:
            # What the customer is asked to confirm is worded by code, so that they agree to what will be done.
            said = [*log.answers, *(each.message for each in results if each.final or each.status == "ok")]
            return replies.reply(turn, "\n".join(filter(None, dict.fromkeys(said))))
        if turn.state.attempts >= progress.TOO_MANY and all(each.status == "error" for each in results):
            raise llm.LLMError("The model keeps making calls that fit no tool: try a stronger one.", "malformed")
    raise llm.LLMError(f"The model had no reply after {STEP_LIMIT} steps.", "steps")


def _run(turn: Turn, calls: list[ToolCall]) -> list[ToolResult]:
    """In the order given, up to the first that the customer must answer."""
    results = []
    for call in calls:
        results.append(registry.run(turn, call))
        if results[-1].final:
            break
    turn.exchanges.append(Exchange(tuple(calls[: len(results)]), tuple(results)))
    return results


def _checkpoint(turn: Turn) -> Callable[[], None]:
    """Returns a function that undoes what tools have since done to the turn. Tools write nothing else."""
    desk, state, causes = turn.desk, turn.state, list(turn.causes)
    saved = {each.name: copy(getattr(desk, each.name)) for each in fields(desk) if each.name != "turn"}

    def restore() -> None:
        turn.state, turn.causes = state, causes
        vars(desk).update(saved)

    return restore
