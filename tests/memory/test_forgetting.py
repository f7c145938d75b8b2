import json
from datetime import timedelta

import pytest
from django.apps import apps
from django.core import serializers
from django.utils import timezone

from chat.guest_merge import merge_guest
from customers import identity
from memory import editing, exclusions, provenance, summaries
from memory.recall.search import recall
from privacy import retention


def stored_by_memory():
    rows = [row for model in apps.get_app_config("memory").get_models() for row in model.objects.all()]
    return json.dumps(serializers.serialize("python", rows), default=str, ensure_ascii=False).lower()


def recalled(customer):
    return " ".join(hit.text for hit in recall(customer, "favourite colour", k=50, floor=False)).lower()


@pytest.mark.parametrize(
    ("request_", "gone"),
    [
        ("Please forget my shoe size", ["41"]),
        ("can you forget where I live?", ["Ghent"]),
        ("forget that I live in Ghent", ["Ghent"]),
        ("Forget about my nickel allergy", ["nickel"]),
        ("delete my allergies from your memory", ["latex", "nickel"]),
        ("Forget my wool allergy", []),
        ("forget my daughter's shoe size", ["29"]),
        ("Forget everything about my daughter", ["29"]),
        ("stop remembering that I love jazz", ["I love jazz"]),
        ("Please forget my fave colour", []),
        ("Don't forget my shoe size", []),
        ("忘掉我的鞋码", ["41"]),
        ("鞋码就不用记了，忘了吧", ["41"]),
        ("remove my city from your notes", ["Ghent"]),
        ("把我住哪里忘掉吧", ["Ghent"]),
        ("请删除我的过敏信息", ["latex", "nickel"]),
        ("别记我女儿的鞋码", ["29"]),
        ("Forget everything you know about me", ["29", "41", "Ghent", "I love jazz", "latex", "nickel"]),
        ("清空你对我的所有记忆", ["29", "41", "Ghent", "I love jazz", "latex", "nickel"]),
    ],
)
def test_only_what_is_named_is_forgotten(visitor, request_, gone):
    visitor.say("I live in Ghent, my shoe size is 41 and I am allergic to latex and nickel. I love jazz.")
    visitor.say("My daughter wears size 29 shoes")
    before = set(visitor.known.values())
    answer = visitor.say(request_)
    assert sorted(before - set(visitor.known.values())) == gone
    assert (answer.kind == "forgotten") == bool(gone)
    assert set(visitor.known.values()) <= before


@pytest.mark.parametrize(
    "words",
    [
        "forget that",
        "erase that, I'd rather you didn't keep it",
        "Actually, forget what I just said",
        "忘掉刚才那句",
        "当我没说",
    ],
)
def test_that_means_the_last_thing_told(visitor, words):
    visitor.say("I live in Ghent")
    visitor.say("I am allergic to latex")
    answer = visitor.say(words, act="forget")
    assert visitor.known == {"self.city": "Ghent"}
    assert visitor.hears(visitor.last, "forget") == answer
    assert visitor.known == {"self.city": "Ghent"} and "latex" not in stored_by_memory()


@pytest.mark.parametrize("words", ["忘掉我喜欢的颜色", "Please forget my fave colour", "forget what colours I like"])
def test_forgetting_finds_what_the_same_question_would(visitor, words):
    visitor.say("我喜欢蓝色，我喜欢爵士乐")
    assert visitor.say(words).kind == "forgotten"
    assert list(visitor.known.values()) == ["我喜欢爵士乐"]


def test_a_question_misread_as_a_request_to_forget_is_answered(visitor):
    visitor.say("My shoe size is 41")
    assert visitor.say("whats my shoe size again", act="forget").kind == "known"


def test_a_bare_request_counts_only_straight_after_a_fact(visitor):
    visitor.say("I live in Ghent")
    visitor.say("Is the rucksack waterproof?")
    assert visitor.say("forget that").kind == "nothing"
    visitor.say("I love jazz")
    assert visitor.say("forget that").kind == "forgotten"
    assert visitor.known["self.city"] == "Ghent" and "jazz" not in stored_by_memory()


def test_a_value_that_is_only_history_can_be_forgotten(visitor):
    for text in ("I live in Ghent", "I no longer live in Ghent", "Forget where I live"):
        visitor.say(text)
    assert "ghent" not in stored_by_memory()


def test_a_forgotten_value_is_nowhere_and_can_be_told_again(visitor):
    visitor.say("My favourite colour is ochre", reply="Ochre it is.")
    visitor.say("Is the canvas rucksack waterproof?")
    visitor.come_back()
    visitor.say("My favourite colour is indigo", reply="Noted: indigo.")
    visitor.say("Which colour is my favourite?", reply="It is indigo.")
    provenance.record(visitor.last.reply, [visitor.memory("self.colour").pk], [])
    visitor.come_back()
    assert "indigo" in recalled(visitor.customer) and "ochre" in stored_by_memory()

    visitor.say("Please forget my fave colour")
    visitor.come_back()
    for text in (stored_by_memory(), recalled(visitor.customer)):
        assert "indigo" not in text and "ochre" not in text and "rucksack" in text
    visitor.say("My favourite colour is indigo")
    assert visitor.known["self.colour"] == "indigo"


def test_masking_hides_everywhere_and_can_be_undone(visitor):
    visitor.say("My favourite colour is ochre", reply="Ochre it is.")
    visitor.come_back()
    memory = visitor.memory("self.colour")
    editing.mask(memory, None)
    assert visitor.say("My favourite colour is ochre").facts == ()
    visitor.come_back()
    assert visitor.known == {} and "ochre" not in recalled(visitor.customer)
    assert visitor.say("Which colour is my favourite?").kind == "unknown"

    editing.unmask(memory, None)
    assert visitor.known == {"self.colour": "ochre"} and not exclusions.of(visitor.customer).hidden
    assert all("ochre" in summary.text for summary in visitor.customer.summaries.all())


@pytest.mark.parametrize("words", ["Forget my favourite colour", "Forget everything you know about me"])
def test_an_older_import_does_not_bring_back_what_was_forgotten(visitor, words):
    visitor.say("My favourite colour is ochre")
    before = timezone.now()
    visitor.say(words)
    visitor.imports("Ochre suits you", before, role="staff")
    visitor.imports("My favourite colour is ochre", before)
    assert visitor.known == {} and "ochre" not in recalled(visitor.customer) + stored_by_memory()
    visitor.imports("My favourite colour is indigo", timezone.now())
    assert visitor.known == {"self.colour": "indigo"}


def test_forgetting_one_allergy_does_not_bar_another_from_an_import(visitor):
    visitor.say("I am allergic to latex")
    visitor.say("Forget my latex allergy")
    visitor.imports("I am allergic to nickel", timezone.now() - timedelta(days=90))
    assert visitor.known == {"self.avoids.nickel": "nickel"}


@pytest.mark.parametrize("merged", [False, True])
def test_a_summary_line_goes_when_retention_takes_its_message(visitor, merged):
    old = visitor.customer.sessions.filter(pk=visitor.session.pk)
    for text in ("My favourite colour is ochre", "I live in Ghent"):
        visitor.say(text)
        visitor.come_back()
    if merged:
        summaries.merge(list(visitor.customer.summaries.order_by("pk")))
    old.update(created_at=timezone.now() - timedelta(days=9999))
    assert retention.enforce() == {"conversations": 1}
    assert visitor.customer.summaries.get().text == "Facts — city: Ghent"
    assert visitor.say("Forget my favourite colour").kind == "forgotten"
    assert "ochre" not in recalled(visitor.customer) + stored_by_memory()


def test_what_a_guest_corrected_or_kept_survives_signing_in(visitor, make_visitor):
    guest = make_visitor(identity.new_guest())
    for text in (
        "My shoe size is 42",
        "I am allergic to latex",
        "I live in Ghent and I love jazz",
        "Forget where I live",
    ):
        guest.say(text)
    editing.correct(guest.memory("self.shoe_size"), "44", None)
    editing.correct(guest.memory("self.avoids.latex"), "nickel", None)
    merge_guest(guest.customer, visitor.customer)
    visitor.settle()
    assert sorted(visitor.known.values()) == ["44", "I love jazz", "nickel"]
