"""One gate decides what memory may keep."""

import pytest

from memory import editing, gate, learning
from memory.extraction import Candidate
from memory.models import CategoryPolicy, MemorySummary
from memory.recall.search import recall
from sessions_app import messages
from tests.memory.test_forgetting import stored_by_memory

HARMLESS = "Does the canvas rucksack fit a laptop?"


def restrict(category, rule="never"):
    CategoryPolicy.objects.update_or_create(category=category, defaults={"rule": rule})


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Remember that I have diabetes", "diabetes"),
        ("I have asthma, do you ship to Canada?", "asthma"),
        ("我有糖尿病，能发新疆吗", "糖尿病"),
    ],
)
def test_a_condition_is_neither_noted_nor_quoted(visitor, text, word):
    visitor.say(text, act="tell")
    visitor.say(HARMLESS)
    visitor.come_back()
    assert word not in stored_by_memory() and "rucksack" in stored_by_memory()


def test_whoever_found_it_a_condition_leaves_at_most_its_constraint(visitor):
    found = [
        Candidate(attribute="note", value="I have diabetes"),
        Candidate(attribute="likes", topic="soft socks", value="I like soft socks for my diabetes"),
        Candidate(attribute="never", topic="sugar", value="I never eat sugar with my diabetes"),
    ]
    learning.keep(visitor.write("hello"), found)
    assert visitor.known == {"self.avoids.sugar": "sugar"} and visitor.memory("self.avoids.sugar").sensitive
    assert gate.screened(jazz := Candidate(attribute="likes", topic="jazz", value="I love jazz")) == jazz


def test_a_condition_cannot_be_typed_into_a_memory_either(visitor):
    learning.keep(visitor.write("hello"), [Candidate(attribute="note", value="I collect stamps")])
    with pytest.raises(editing.Refused, match="health condition"):
        editing.correct(visitor.customer.memories.get(), "I have diabetes", None)


@pytest.mark.parametrize("rule", ["never", "ask"])
@pytest.mark.parametrize(
    ("category", "said", "promised", "word"),
    [
        ("sizes", "Could you swap these for a 47 please", "I'll send you a 47 tomorrow.", " 47"),
        ("contact", "Can the receipt go to kim@example.org?", "I'll email kim@example.org today.", "EMAIL"),
    ],
)
def test_a_restricted_category_stays_out_of_summaries(visitor, category, said, promised, word, rule):
    restrict(category, rule)
    visitor.say(said)
    for text in (promised, "I'll call you back on Monday."):
        messages.append(visitor.session, "staff", text)
    visitor.come_back()
    lines = " ".join(line["text"] for line in MemorySummary.objects.get().lines)
    assert word not in lines and "call you back" in lines


@pytest.mark.parametrize(("category", "quoted"), [("contact", True), ("sensitive", True), ("household", False)])
def test_nothing_is_quoted_freely_while_a_category_could_hide_in_it(visitor, category, quoted):
    restrict(category)
    visitor.say(HARMLESS)
    visitor.come_back()
    assert ("rucksack" in stored_by_memory()) == quoted


def test_what_is_not_to_be_saved_is_not_kept_quoted_or_recalled(visitor):
    message = visitor.write("I'm allergic to nickel. Please don't save that.")
    learning.keep(message, [Candidate(attribute="avoids", value="nickel")])
    visitor.come_back()
    assert "nickel" not in stored_by_memory() and not recall(visitor.customer, "nickel", floor=False)


def test_staff_cannot_accept_a_guess_for_which_consent_is_needed(visitor):
    restrict("sizes", "ask")
    visitor.say("I think my shoe size might be 40")
    assert not visitor.customer.candidates.exists()
