"""What a summary says of a chat. Its lines are values, cases and quotes, so no LLM is needed and each can be taken out.

An order's status is the shop's to tell, and is never here.
"""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NotRequired, TypedDict

from django.utils import timezone

from language import data, lexical
from memory import catalogue, promises, visits
from memory.exclusions import Exclusions
from memory.gate import Gate
from memory.models import Evidence
from sessions_app import transitions
from sessions_app.models import Message, Session
from sessions_app.state import Case
from shop.models import Order, Ticket

DATA = Path(__file__).parent / "data"
CUES = data.Cues(DATA)
QUOTES = 6
LONGEST_QUOTE = 160
NOT_A_REQUEST = {"smalltalk", "answer", "memory"}


class Line(TypedDict):
    """It goes when its message is hidden for any reason, unless one of the last two fields says otherwise."""

    part: str
    text: str
    message: int
    key: NotRequired[str]  # it states this fact and no more, and goes with that
    wordless: NotRequired[bool]  # it has none of the message's words, so it outlives the forgetting of a fact there


class Writer:
    """The lines of one chat. It may run a model, so it is used before the transaction that stores them."""

    def __init__(self, session: Session, messages: list[Message], excluded: Exclusions) -> None:
        self.session, self.messages, self.excluded, self.gate = session, messages, excluded, Gate.load()
        own = " ".join(message.text for message in messages if message.role == Message.Role.CUSTOMER)
        self.language = session.language or lexical.language_of(own) or "en"
        self.words, self.tasks = (data.load(DATA, self.language)[part] for part in ("lines", "tasks"))
        self.cases = [] if session.imported else self._cases()
        has_staff = any(message.role == Message.Role.STAFF for message in messages)
        self.promises = promises.of(session.customer) if has_staff else []

    def lines(self, said: list[Message]) -> list[Line]:
        """Those whose source is among `said`, a stretch of the chat."""
        evidence = Evidence.objects.filter(message__in=said).select_related("memory").defer("memory__vector")
        rows = [row for row in evidence.order_by("pk") if not (row.memory and row.memory.inferred)]
        covered = {row.message_id for row in rows if row.told} | {case.fault_message for case in self.cases}
        shown = [message for message in said if message.pk not in self.excluded.hidden]
        quotable = [each for each in shown if each.role == Message.Role.CUSTOMER and each.pk not in covered]
        lines = [*self._facts(rows), *self._quotes(quotable), *self._orders(shown), *self._undertaken()]
        lines += [line for case in self.cases for line in self._case(case)]
        if self.session.handler == Session.Handler.WAITING:
            lines.append(Line(part="unfinished", text=self.words["human"], message=self.messages[-1].pk, wordless=True))
        here = {message.pk for message in said}
        return [line for line in lines if line["message"] in here]

    def _cases(self) -> list[Case]:
        """With the tickets that belong to no case, such as those that staff opened."""
        cases = list(visits.cases_in(transitions.load(self.session)))
        last = max((each.pk for each in self.messages if each.role == Message.Role.CUSTOMER), default=0)
        tickets = Ticket.objects.filter(customer=self.session.customer_id, session_id=self.session.pk)
        others = tickets.exclude(pk__in=[case.ticket for case in cases if case.ticket]).exclude(kind="promise")
        for ticket in others.select_related("order").order_by("pk"):
            number, items = (
                ticket.order.number if ticket.order else None,
                tuple(item["name"] for item in ticket.items),
            )
            cases.append(Case(ticket.kind, number, items, message=last, ticket=ticket.pk, outcome="done"))
        return list(filter(None, (self.gate.case(case, self.excluded) for case in cases)))

    def _facts(self, evidence: list[Evidence]) -> Iterator[Line]:
        stated = {row.memory: row.message_id for row in evidence if row.memory and row.state == Evidence.State.CURRENT}
        for memory, message in stated.items():
            if memory.scope == "user":
                text = f"{catalogue.label(memory.key, self.language)}: {memory.value}"
                yield Line(part=f"{memory.kind}s", text=text, message=message, key=memory.key)

    def _quotes(self, own: list[Message]) -> Iterator[Line]:
        """Requests first, then the longest."""
        telling = {
            each.text: each
            for each in own
            if not (each.understood and NOT_A_REQUEST.issuperset(each.understood)) and len(lexical.words(each.text)) > 1
        }
        best = sorted(telling, key=lambda text: (CUES.has("request", data.fold(text)), len(text)), reverse=True)
        chosen = islice(filter(self.gate.allows_quotation, best), QUOTES)
        for text in sorted(chosen, key=lambda each: telling[each].pk):
            yield Line(part="facts", text=self.words["said"].format(quote=_cut(text)), message=telling[text].pk)

    def _orders(self, said: list[Message]) -> Iterator[Line]:
        named = {
            number: each.pk for each in reversed(said) for number in re.findall(r"[\w-]*\d[\w-]*", each.text, re.ASCII)
        }
        orders = Order.objects.filter(customer=self.session.customer_id, number__in=list(named)[-200:])
        for order in orders.order_by("pk")[:QUOTES]:
            items = _cut(self.words["and"].join(item["name"] for item in order.items))
            text = self.words["order"].format(number=order.number, items=items, price=f"{order.total} {order.currency}")
            yield Line(part="facts", text=text, message=named[order.number], wordless=True)

    def _undertaken(self) -> Iterator[Line]:
        for promise in reversed(self.promises):
            if promise.session_id == self.session.pk and self.gate.allows_words(promise.text):
                text = self.words["promise"].format(day=timezone.localdate(promise.at), quote=promise.text)
                yield Line(part="facts", text=text, message=promise.message_id)

    def _case(self, case: Case) -> Iterator[Line]:
        things = _cut(self.words["and"].join(case.items))
        if case.order_id:
            things = self.words["things" if things else "number"].format(items=things, number=case.order_id)
        if case.fault_message:
            wording = self.words["fault" if case.fault else "fault_unquoted"]
            text = wording.format(things=things or self.words["something"], quote=_cut(case.fault))
            yield Line(part="facts", text=text, message=case.fault_message, wordless=not case.fault)
        if case.intent:
            task = self.tasks.get(case.intent, case.intent.replace("_", " "))
            text = self.words["asked_about" if things else "asked"].format(task=task, things=things)
            if case.ticket:
                text = self.words["ticket"].format(asked=text, ticket=case.ticket)
            elif case.outcome in ("refused", "dropped"):
                text = self.words[case.outcome].format(asked=text)
            part = "unfinished" if case.outcome == "unfinished" and not case.ticket else "facts"
            yield Line(part=part, text=text, message=case.message, wordless=True)


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_QUOTE else re.sub(r"\[[^\]]*$", "", text[:LONGEST_QUOTE]) + "…"
