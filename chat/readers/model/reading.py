"""Asks a language model what a message means. Nothing that it writes goes further unmasked or unchecked."""

import re
import time
from dataclasses import dataclass, field

from django.conf import settings

from chat import commands as c
from chat.commands import Reading
from chat.context import assembler, build
from chat.context.material import Context, Oversized, ToolStep, ToolUse
from chat.context.past import Past
from chat.context.splitting import with_parts
from chat.readers.model import tools
from chat.readers.model.combining import combine
from chat.readers.model.guards import Evidence
from chat.readers.model.log import TurnLog
from chat.readers.model.lookups import Result
from chat.understanding.wordlists import cues
from chat.view import View
from jobs import connections
from language import lexical, llm
from language.data import fold
from sessions_app import wakeups
from shop.masking import mask

STEP_LIMIT = 5
PARALLEL_CALLS = 6
MOST_FAILED_STEPS = 2
SMALLER_BUDGET = 0.6
# A full stop ends a sentence only once the next one has begun, and not after the likes of "St." or "No.".
WHOLE_SENTENCES = re.compile(r".*(?:[。！？\n]|[!?](?=\s)|(?<![A-Z].)(?<![A-Z]..)(?<![A-Z])\.(?=\s))", re.DOTALL)
# A weak model copies its prompt, and a server with the wrong template leaves tool calls in the text.
MARKUP = re.compile(rf"</?(?:{'|'.join(assembler.TAGS)}|message|tool\w*|function)\b|<[|｜]|\A\s*(?:```|\[?\{{\s*\")")
CITATION = re.compile(r" ?\[(\d{1,2})\]")


def read(view: View, built_in: Reading, log: TurnLog) -> Reading:
    """Raises `LLMError`, and has then changed nothing."""
    asking = _Asking(view, built_in, log)
    try:
        asking.ask()
    except llm.LLMError:
        if asking.streamed:
            wakeups.publish(view.session.pk, draft="")
        raise
    log.reader = "model"
    return combine(asking.commands, asking.answer(), built_in, looked_up=asking.looked_up)


def assemble(view: View, reading: Reading, log: TurnLog) -> Context:
    """The context that a model would be sent first, left in the log."""
    return _Asking(view, reading, log).context(settings.CONTEXT_TOKENS)


@dataclass
class _Asking:
    """One turn's requests, which share a deadline."""

    view: View
    built_in: Reading
    log: TurnLog
    commands: list[c.Command] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)  # to the parts of a split message
    looked_up: bool = False
    streamed: str = ""
    deadline: float = field(default_factory=lambda: time.monotonic() + settings.LLM_DEADLINE_SECONDS)
    recalled: list[build.Recalled] | None = None

    def ask(self) -> None:
        try:
            return self._steps(settings.CONTEXT_TOKENS)
        except llm.ContextOverflow:
            self.log.overrun = "overflow"
            self.answers.clear()  # a smaller budget splits a long message in other places
        refused = self.log.sent[-1]
        prefix = refused.blocks["instructions"] + refused.blocks["tools"]
        try:
            return self._steps(prefix + int((refused.tokens - prefix) * SMALLER_BUDGET))
        except Oversized:
            raise llm.ContextOverflow from None

    def context(self, budget: int) -> Context:
        log = self.log
        if self.recalled is None or log.past is None:
            with log.timing("recall"):
                self.recalled, log.past = build.recall_for(self.view), Past(self.view)
        with log.timing("context"):
            material = build.gather(
                self.view, self.built_in.understood, log.past, self.recalled, log.steps, tools.schemas()
            )
            log.material = with_parts(log.reshape(material) if log.reshape else material, budget, self.answers)
            log.context = assembler.assemble(log.material, budget)
        return log.context

    def answer(self) -> c.Answer | None:
        if not (text := "\n".join(dict.fromkeys(filter(None, self.answers)))):
            return None
        data = [use.result["data"] for step in self.log.steps for use in step.uses]
        cited = build.articles_found(self.log.steps)[: max(map(int, CITATION.findall(text)), default=0)]
        terms = set(lexical.terms(text))
        return c.Answer(
            text,
            articles=tuple(c.Article(hit["id"], hit["title"], hit["text"]) for hit in cited),
            # A model does not say which memories it used, so those count whose words are in its reply.
            fact_ids=tuple(fact.id for fact in self.view.facts if set() < set(lexical.terms(fact.value)) <= terms),
            orders=tuple(each["order_id"] for each in data if "order_id" in each),
            products=tuple(
                each["product"]
                for found in data
                for each in found.get("products", ())
                if each["name"].casefold() in text.casefold()
            ),
        )

    def _steps(self, budget: int) -> None:
        failed = 0
        for _ in range(STEP_LIMIT):
            completion = self._complete(self.context(budget))
            while not completion.calls:
                self.answers.append(self._checked(completion.text))
                if not (self.answers[-1] or self.commands):
                    raise llm.LLMError("The model's reply was empty.", "malformed")
                if self.log.material and len(self.answers) >= self.log.material.parts:
                    return
                completion = self._complete(self.context(budget))
            taken = list(self.commands)
            results = self._run(completion)
            if all(result.command in taken for result in results):
                return  # A weak model repeats its call instead of replying.
            failed = failed + 1 if all(result.status == "error" for result in results) else 0
            if failed >= MOST_FAILED_STEPS:
                raise llm.LLMError("The model keeps making calls that fit no tool: try a stronger one.", "malformed")
        raise llm.LLMError(f"The model had no reply after {STEP_LIMIT} steps.", "steps")

    def _run(self, completion: llm.Completion) -> list[Result]:
        """Some servers give no ids, or the same ones in every step."""
        taken, uses, results = {use.id for step in self.log.steps for use in step.uses}, [], []
        for call in completion.calls[:PARALLEL_CALLS]:
            call_id = call.id if 0 < len(call.id) <= 64 and call.id not in taken else f"step{len(taken):05}"
            taken.add(call_id)
            results.append(result := tools.run(self.view, call.name, call.arguments))
            self.commands += [result.command] if result.command and result.command not in self.commands else []
            self.looked_up |= result.command is None and result.status != "error"
            shown = {"status": result.status, "message": result.message, "data": result.data}
            uses.append(
                ToolUse(call_id, call.name[:64], tools.storable(self.view, call.arguments), shown, call.attached)
            )
        self.log.steps.append(ToolStep(tuple(uses), attached=completion.attached))
        return results

    def _complete(self, context: Context) -> llm.Completion:
        self.log.sent.append(context)
        connections.release()
        with self.log.timing("model"):
            completion = llm.complete(
                context.messages,
                tools=context.tools,
                max_tokens=context.reserve,
                temperature=0,
                seed=0,
                deadline=self.deadline,
                on_text=self._stream,
            )
        self.log.usage += [completion.usage] if completion.usage else []
        return completion

    def _stream(self, text: str) -> None:
        whole = WHOLE_SENTENCES.match(text)
        if whole and whole[0] != self.streamed and not self.commands:
            draft = "\n".join(dict.fromkeys([*self.answers, self._checked(whole[0])]))
            self.streamed = whole[0]
            connections.release()  # masking may have taken one
            wakeups.publish(self.view.session.pk, draft=draft)

    def _checked(self, text: str) -> str:
        """The text as the customer may see it. Raises if it claims what no tool has shown."""
        only_noted = all(isinstance(each, c.Remember) for each in self.commands)
        if self.commands and not self.looked_up and not (only_noted and cues.has("question", fold(self.view.text))):
            return ""  # The engine words what its commands do.
        text = text.replace("&lt;", "<")  # as it was quoted to the model
        if MARKUP.search(text):
            raise llm.LLMError("The model wrote the prompt's markup instead of a reply: try a stronger one.", "markup")
        told = [self.view.text, *self.view.said_before, *(fact.value for fact in self.view.facts)]
        if claim := Evidence.of((use for step in self.log.steps for use in step.uses), told).unsupported(text):
            raise llm.LLMError(
                f"The model's reply was held back: no tool result supports its {claim}.", f"unsupported_{claim}"
            )
        sources = len(build.articles_found(self.log.steps))
        text = CITATION.sub(lambda cited: cited.group() if 1 <= int(cited[1]) <= sources else "", text)
        return mask(self.view.customer, text).strip()
