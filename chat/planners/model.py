"""The planner that asks a language model. Nothing that the model writes goes further unmasked or unchecked."""

import json
import re
import time
from functools import partial
from typing import Any

from django.conf import settings

from chat.context.assembler import TAGS
from chat.context.build import articles_found, masked, tool_steps
from chat.context.material import Context
from chat.dialogue import replies
from chat.planners.guards import Evidence
from chat.planning import Reply, Source, ToolCall, Turn
from chat.traces.log import log_of
from jobs import connections
from language import lexical, llm
from sessions_app import wakeups
from shop.masking import mask

PARALLEL_CALLS = 6
# A full stop ends a sentence only once the next one has begun, and not after the likes of "St." or "No.".
WHOLE_SENTENCES = re.compile(r".*(?:[。！？\n]|[!?](?=\s)|(?<![A-Z].)(?<![A-Z]..)(?<![A-Z])\.(?=\s))", re.DOTALL)
# A weak model copies its prompt, and a server with the wrong template leaves tool calls in the text.
MARKUP = re.compile(rf"</?(?:{'|'.join(TAGS)}|message|tool_call|function)\b|<[|｜]|\A\s*(?:```|\{{\s*\")")
CITATION = re.compile(r" ?\[(\d{1,2})\]")


class ModelPlanner:
    """One for each turn: its steps share a deadline."""

    name = "model"

    def __init__(self) -> None:
        self.deadline = time.monotonic() + settings.LLM_DEADLINE_SECONDS
        self.reasoning = ""  # of the last step
        self.streamed = ""

    def step(self, turn: Turn, context: Context) -> list[ToolCall] | Reply:
        log = log_of(turn)
        evidence = Evidence.of(use for step in tool_steps(turn) for use in step.uses)
        completion = self._ask(turn, context, evidence)
        if completion.calls:
            self.reasoning = completion.attached.get("reasoning_content", "")
            return _tool_calls(turn, completion.calls)
        if not (answer := _checked(turn, completion.text, evidence)):
            raise llm.LLMError("The model's reply was empty.", "malformed")
        log.answers.append(answer)
        text = "\n".join(dict.fromkeys(log.answers))
        _cite(turn, text)
        turn.desk.memory_ids += _facts_repeated(turn, text)
        return replies.reply(turn, text)

    def withdraw_draft(self, turn: Turn) -> None:
        if self.streamed:
            self.streamed = ""
            wakeups.publish(turn.session.pk, draft="")

    def _ask(self, turn: Turn, context: Context, evidence: Evidence) -> llm.Completion:
        log, began = log_of(turn), time.perf_counter()
        log.sent.append(context)
        connections.release()
        try:
            completion = llm.complete(
                context.messages,
                tools=context.tools,
                max_tokens=context.reserve,
                temperature=0,
                seed=0,
                deadline=self.deadline,
                on_text=partial(self._stream, turn, evidence),
            )
        finally:
            turn.timings["model"] = round(turn.timings.get("model", 0) + (time.perf_counter() - began) * 1000, 1)
        log.usage += [completion.usage] if completion.usage else []
        return completion

    def _stream(self, turn: Turn, evidence: Evidence, text: str) -> None:
        whole = _whole_sentences(text)
        if whole and whole != self.streamed:
            draft = "\n".join(dict.fromkeys([*log_of(turn).answers, _checked(turn, whole, evidence)]))
            self.streamed = whole
            connections.release()  # masking may have taken one
            wakeups.publish(turn.session.pk, draft=draft)


def _whole_sentences(text: str) -> str:
    whole = WHOLE_SENTENCES.match(text)
    return whole.group() if whole else ""


def _checked(turn: Turn, text: str, evidence: Evidence) -> str:
    """The text as the customer may see it. Raises if it claims what no tool has shown."""
    text = text.replace("&lt;", "<")  # as it was quoted to the model
    if MARKUP.search(text):
        raise llm.LLMError("The model wrote the prompt's markup instead of a reply: try a stronger one.", "markup")
    if claim := evidence.unsupported(text):
        raise llm.LLMError(
            f"The model's reply was held back: no tool result supports its {claim}.", f"unsupported_{claim}"
        )
    sources = len(articles_found(turn))
    text = CITATION.sub(lambda cited: cited.group() if 1 <= int(cited[1]) <= sources else "", text)
    return mask(turn.customer, text).strip()


def _cite(turn: Turn, text: str) -> None:
    """The sources up to the last one cited, so that [2] is the second in the list."""
    if last := max(map(int, CITATION.findall(text)), default=0):
        turn.desk.sources = [Source(hit["id"], hit["title"]) for hit in articles_found(turn)[:last]]


def _facts_repeated(turn: Turn, text: str) -> list[int]:
    """A model does not say which memories it used, so those count whose words are in its reply."""
    terms = set(lexical.terms(text))
    return [fact.id for fact in turn.facts if set() < set(lexical.terms(fact.value)) <= terms]


def _tool_calls(turn: Turn, calls: list[llm.Call]) -> list[ToolCall]:
    """Some servers give no ids, or the same ones in every step."""
    taken = {call.id for exchange in turn.exchanges for call in exchange.calls}
    made = []
    for call in calls[:PARALLEL_CALLS]:
        call_id = call.id if 0 < len(call.id) <= 64 and call.id not in taken else f"step{len(taken):05}"
        taken.add(call_id)
        made.append(ToolCall(call_id, call.name[:64], masked(turn.customer, _arguments(call.arguments))))
    return made


def _arguments(text: str) -> dict[str, Any]:
    """Broken JSON becomes an argument that no tool has, so the model is told and may try again."""
    try:
        arguments = json.loads(text.replace("\\u0000", "") or "{}", parse_constant=str)
        json.dumps(arguments, ensure_ascii=False).encode()  # refuses a lone surrogate
    except (ValueError, RecursionError):
        arguments = None
    return arguments if isinstance(arguments, dict) else {"arguments_were_not_a_json_object": True}
