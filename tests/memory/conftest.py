import uuid

import pytest

from memory import conversation, facts
from sessions_app import history, lifecycle, messages


class Visitor:
    """A customer who talks to memory alone, with no planner in between."""

    def __init__(self, customer, settle):
        self.customer, self.settle = customer, settle
        self.session = lifecycle.open_session(customer)

    def write(self, text, **fields):
        return messages.append(self.session, "customer", text, **fields)

    def say(self, text, act=None, reply=None, **fields):
        self.last = self.write(text, **fields)
        answer = conversation.handle(self.customer, self.session, self.last, act)
        if reply:
            messages.append(self.session, "assistant", reply, reply_to=self.last)
        return answer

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
