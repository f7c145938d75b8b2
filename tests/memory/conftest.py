import uuid
from dataclasses import dataclass

import pytest
from django.utils import timezone

from memory import extraction, facts, in_chat, learning
from sessions_app import history, lifecycle, messages


@dataclass(frozen=True)
class Answer:
    kind: str
    facts: tuple = ()
    quotes: tuple = ()
    candidate_id: int | None = None


class Visitor:
    """A customer who talks to memory alone, with no planner in between."""

    def __init__(self, customer, settle):
        self.customer, self.settle = customer, settle
        self.session = lifecycle.open_session(customer)

    def write(self, text, **fields):
        return messages.append(self.session, "customer", text, **fields)

    def say(self, text, act=None, reply=None, **fields):
        self.last = self.write(text, **fields)
        answer = self.hears(self.last, act)
        if reply:
            messages.append(self.session, "assistant", reply, reply_to=self.last)
        return answer

    def hears(self, message, act=None):
        """Reads a stored message and does all that it asks of memory, as a turn would."""
        customer = self.customer
        earlier = list(self.session.messages.filter(role="customer", pk__lt=message.pk).order_by("pk"))[-3:]
        at = timezone.localtime(message.sent_at)
        reading = extraction.read(message.text, at, earlier=[each.text for each in earlier], act=act)
        if not customer.memory_enabled:
            return Answer("off" if act or reading.statements or reading.question else "nothing")
        learning.catch_up_on_statements(customer.pk)
        noted = in_chat.remember(customer, message, reading.statements)
        if reading.forget:
            forgotten = in_chat.forget(customer, message, reading.forget)
            return Answer("forgotten" if forgotten else "unknown" if act else "nothing")
        if offer := noted.offer:
            kind = "confirm_lift" if offer.reason == "lift" else "confirm_keep"
            return Answer(kind, (offer.fact,), candidate_id=offer.candidate_id)
        if noted != in_chat.Noted():
            return Answer("noted" if noted.kept or noted.ended else "held", noted.kept)
        if reading.question:
            known = in_chat.answer(customer, self.session, message, reading.question)
            return Answer(
                "known" if known.facts else "quoted" if known.quotes else "unknown", known.facts, known.quotes
            )
        return Answer("nothing")

    def imports(self, text, sent_at, role="customer"):
        message = {"external_id": uuid.uuid4().hex, "role": role, "text": text, "sent_at": sent_at}
        self.imports_all([message])

    def imports_all(self, messages):
        history.import_history(self.customer, [{"external_id": "old", "messages": messages}])
        self.settle()

    def come_back(self):
        lifecycle.close_session(self.session)
        self.settle()
        self.session = lifecycle.open_session(self.customer)

    @property
    def known(self):
        return {fact.key: fact.value for fact in facts.current(self.customer, self.session)}

    def memory(self, key):
        return self.customer.memories.get(key=key)


@pytest.fixture
def make_visitor(settle):
    return lambda customer: Visitor(customer, settle)


@pytest.fixture
def visitor(make_visitor, customer):
    return make_visitor(customer)
