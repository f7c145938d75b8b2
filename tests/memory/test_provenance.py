"""Forgetting follows provenance: what came from a fact goes with it, and nothing else does."""

import random
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from customers.models import Customer
from memory import editing, exclusions, facts, provenance
from memory.models import MemorySummary
from memory.recall.search import recall
from sessions_app import history, messages
from tests.memory.test_forgetting import stored_by_memory


def reply(visitor, text, fact_ids=(), message_ids=(), to="Could you check?"):
    asked = visitor.write(to)
    answer = messages.append(visitor.session, "assistant", text, reply_to=asked, extras={"result": "answered"})
    provenance.record(answer, fact_ids, message_ids)
    return answer


def import_unread(visitor, at, *lines):
    rows = [{"external_id": uuid.uuid4().hex, "role": role, "text": text, "sent_at": at} for role, text in lines]
    history.import_history(visitor.customer, [{"external_id": uuid.uuid4().hex, "messages": rows}])


def in_recall(customer):
    return "\n".join(each.text for each in recall(customer, "anything", k=1000, floor=False))


def test_deleting_size_7_removes_only_the_size(visitor):
    visitor.say("My shoe size is 7 and I live in Ghent")
    said = visitor.last
    used = reply(visitor, "You wear 7.", [visitor.memory("self.shoe_size").pk])
    visitor.say("My son is 7 years old")
    reply(visitor, "You can return it within 7 days.", to="I ordered 7 mugs, can I return them?")
    messages.append(visitor.session, "staff", "Delivery takes 7 days.")
    visitor.come_back()

    editing.delete(visitor.memory("self.shoe_size"), None)
    assert exclusions.of(visitor.customer).hidden == {said.pk, used.pk}
    summary = MemorySummary.objects.get().text
    assert all(words in summary for words in ("Ghent", "age: 7", "7 mugs")) and "shoe" not in summary


@pytest.mark.parametrize("withdraw", [editing.delete, editing.mask])
def test_a_reply_being_made_at_that_moment_goes_too(visitor, withdraw):
    visitor.say("My favourite colour is ochre")
    (fact,) = facts.current(visitor.customer)
    withdraw(visitor.memory("self.colour"), None)
    late, quoting = (
        reply(visitor, "You like ochre.", [fact.id]),
        reply(visitor, "You said ochre.", [], [visitor.last.pk]),
    )
    again = reply(visitor, "I said: you said ochre.", [], [quoting.pk])
    assert {late.pk, quoting.pk, again.pk} <= exclusions.of(visitor.customer).withdrawn
    assert Customer.objects.get(pk=visitor.customer.pk).withdrawals == 1


def test_an_import_after_a_forget_stays_out_of_view_until_it_has_been_read(visitor, settle):
    visitor.say("My favourite colour is ochre")
    editing.delete(visitor.memory("self.colour"), None)
    lines = [
        ("customer", "My favourite colour is ochre"),
        ("staff", "Ochre, lovely."),
        ("customer", "The kettle leaks"),
    ]
    import_unread(visitor, timezone.now() - timedelta(days=40), *lines)
    assert in_recall(visitor.customer) == ""
    settle()
    assert "kettle" in in_recall(visitor.customer) and "ochre" not in in_recall(visitor.customer).lower()


STATEMENTS = {
    "self.colour": ("My favourite colour is {}", ["ochre", "indigo", "crimson"]),
    "self.city": ("I live in {}", ["Ghent", "Lille", "Nantes"]),
    "self.shoe_size": ("My shoe size is {}", ["37", "41", "46"]),
}


class Story:
    """Random steps, and what must hold after each: a value is in view unless its key was deleted or is masked."""

    def __init__(self, visitor, seed):
        self.visitor, self.random = visitor, random.Random(seed)
        self.deleted, self.masked, self.unrelated, self.replies = set(), set(), set(), []
        self.gone = {key: set() for key in STATEMENTS}  # values that were said before a deletion, and not since
        self.said = {key: set() for key in STATEMENTS}

    def statement(self):
        key = self.random.choice(list(STATEMENTS))
        wording, values = STATEMENTS[key]
        value = self.random.choice(values)
        return key, value, wording.format(value)

    def held(self):
        memories = list(self.visitor.customer.memories.filter(key__in=STATEMENTS).order_by("key"))
        return self.random.choice(memories) if memories else None

    def tell(self):
        key, value, text = self.statement()
        if key not in self.masked:
            self.visitor.say(text)
            self.said[key].add(value)
            self.gone[key].discard(value)

    def import_old(self):
        key, value, text = self.statement()
        at = timezone.now() - timedelta(days=self.random.randint(1, 300))
        import_unread(self.visitor, at, ("customer", text), ("staff", f"{value}, got it."))
        if key not in self.deleted:
            self.said[key].add(value)
        elif value not in self.said[key]:
            self.gone[key].add(value)

    def answer(self, meanwhile=None):
        used = [fact for fact in facts.current(self.visitor.customer) if fact.key in STATEMENTS]
        if meanwhile:
            meanwhile()
        text = "You told me: " + ", ".join(fact.value for fact in used)
        self.replies.append(reply(self.visitor, text, [fact.id for fact in used]))

    def answer_during_a_withdrawal(self):
        self.answer(self.random.choice([self.delete, self.mask]))

    def repeat(self):
        if self.replies:
            earlier = self.random.choice(self.replies)
            self.replies.append(reply(self.visitor, f"Again: {earlier.text}", [], [earlier.pk]))

    def ask_something_else(self):
        number = self.random.choice(STATEMENTS["self.shoe_size"][1])
        self.unrelated.add(reply(self.visitor, f"Aisle #{number}.", to="Where are the mugs?").pk)

    def delete(self):
        if memory := self.held():
            editing.delete(memory, None)
            self.deleted.add(memory.key)
            self.masked.discard(memory.key)
            self.gone[memory.key] |= self.said[memory.key]
            self.said[memory.key] = set()

    def mask(self):
        if memory := self.held():
            (editing.unmask if memory.masked else editing.mask)(memory, None)
            self.masked ^= {memory.key}

    def check(self):
        customer = self.visitor.customer
        seen = in_recall(customer).replace("#", "#x") + str(self.visitor.known)
        words = set(seen.translate(str.maketrans(",.:;'", "     ")).split())
        for key, (_, values) in STATEMENTS.items():
            assert not words & (set(values) if key in self.masked else self.gone[key])
            assert (key in self.visitor.known) == bool(self.said[key] and key not in self.masked)
        assert not self.unrelated & exclusions.of(customer).hidden


@pytest.mark.parametrize("seed", range(5))
def test_turns_imports_deletions_and_masks_in_any_order(visitor, settle, settings, seed):
    story = Story(visitor, seed)
    steps = [story.tell] * 3 + [story.import_old, story.answer] * 2 + [story.repeat, story.ask_something_else]
    steps += [story.delete, story.mask, story.answer_during_a_withdrawal, settle, visitor.come_back]
    for _ in range(30):
        story.random.choice(steps)()
        story.check()
    visitor.come_back()
    story.check()
    assert not [
        value
        for key in ("self.colour", "self.city")
        for value in story.gone[key]
        if value.lower() in stored_by_memory()
    ]
