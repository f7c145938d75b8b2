"""What waits for staff or for the customer, and what staff write down themselves."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from chat.guest_merge import merge_guest
from customers import identity
from customers.models import AuditEvent, Customer
from memory import editing, exclusions, facts, in_chat, learning
from memory.conflicts import review
from memory.extraction import Candidate
from memory.models import CategoryPolicy
from tests.memory.test_forgetting import stored_by_memory

QUEUE = "/admin/memory/memorycandidate/"


@pytest.fixture
def agent(staff):
    return staff("support")


def states(visitor, attribute, value, days_ago=0, **flags):
    message = visitor.write(f"<{value}>", sent_at=timezone.now() - timedelta(days=days_ago))
    learning.keep(message, [Candidate(attribute=attribute, value=value, **flags)])
    return message


def waiting(visitor):
    return list(visitor.customer.candidates.filter(rejected=False).values_list("value", "reason"))


def test_a_rejection_bars_the_same_guess_and_not_a_clear_statement(visitor, agent):
    states(visitor, "avoids", "nickel", hedged=True)
    review.reject(visitor.customer.candidates.get(), agent.user)
    states(visitor, "avoids", "nickel", hedged=True)
    assert waiting(visitor) == []
    states(visitor, "avoids", "nickel")
    assert visitor.known == {"self.avoids.nickel": "nickel"} and not visitor.customer.candidates.exists()


def test_a_rejection_can_be_seen_and_undone(visitor, agent):
    message = states(visitor, "city", "Nantes", hedged=True)
    card = visitor.customer.candidates.get()
    agent.post(QUEUE, {"do": f"reject:{card.pk}"})
    assert "Nantes" not in agent.get(QUEUE).text and "&lt;Nantes&gt;" in agent.get(QUEUE, {"rejected": 1}).text
    agent.post(QUEUE, {"do": f"undo:{card.pk}"})
    assert waiting(visitor) == [("Nantes", "hedged")] and message.pk not in exclusions.of(visitor.customer).hidden

    agent.post(QUEUE, {"do": f"reject:{card.pk}"})
    states(visitor, "city", "Lille")
    assert "something newer" in agent.post(QUEUE, {"do": f"undo:{card.pk}"}, follow=True).text


@pytest.mark.parametrize("order", [(5, 1), (1, 5)])
def test_a_fact_has_one_card_and_the_newer_value_is_on_it(visitor, order):
    for days_ago in order:
        states(visitor, "shoe_size", str(40 + days_ago), days_ago, hedged=True)
    assert waiting(visitor) == [("41", "hedged")]


def test_a_card_shows_the_value_that_it_would_replace_and_goes_when_that_is_said_again(visitor):
    states(visitor, "shoe_size", "41", 1, hedged=True)
    states(visitor, "shoe_size", "39", 5)
    assert visitor.customer.candidates.get().memory.value == "39"
    states(visitor, "shoe_size", "39")
    assert waiting(visitor) == []


def test_a_new_value_for_a_masked_key_is_reviewed(visitor, agent):
    old = states(visitor, "city", "Ghent")
    editing.mask(visitor.memory("self.city"), agent.user)
    new = states(visitor, "city", "Lille")
    page = agent.get(QUEUE).text
    assert (visitor.known, "Lille" in page, "Ghent" in page) == ({}, True, False)
    agent.post(QUEUE, {"do": f"accept:{visitor.customer.candidates.get().pk}"})
    assert visitor.known == {"self.city": "Lille"} and "ghent" not in stored_by_memory()
    assert exclusions.of(visitor.customer).hidden & {old.pk, new.pk} == {old.pk}


@pytest.mark.parametrize(("agreed", "size"), [(True, "42"), (False, "41")])
def test_a_doubtful_reading_is_for_the_customer_to_settle(visitor, agent, agreed, size):
    states(visitor, "shoe_size", "41")
    states(visitor, "shoe_size", "42", doubtful=True)
    assert visitor.known == {"self.shoe_size": "41"} and not agent.get(QUEUE).context["cards"]
    assert in_chat.settle(visitor.customer, visitor.customer.candidates.get(reason="doubtful").pk, agreed)
    assert visitor.known == {"self.shoe_size": size}


def test_a_tap_cannot_overwrite_what_staff_have_verified_since(visitor, agent):
    states(visitor, "shoe_size", "41")
    states(visitor, "shoe_size", "42", doubtful=True)
    editing.verify(visitor.memory("self.shoe_size"), agent.user)
    assert not in_chat.settle(visitor.customer, visitor.customer.candidates.get().pk, True)


def test_an_offer_and_what_was_accepted_survive_signing_in(visitor, make_visitor):
    guest = make_visitor(identity.new_guest())
    states(guest, "shoe_size", "42", doubtful=True)
    in_chat.settle(guest.customer, guest.customer.candidates.get().pk, True)
    source = states(guest, "city", "Ghent", doubtful=True)
    offer = guest.customer.candidates.get().pk
    merge_guest(guest.customer, visitor.customer)
    assert in_chat.settle(visitor.customer, offer, True)
    assert visitor.known == {"self.shoe_size": "42", "self.city": "Ghent"}
    editing.delete(visitor.memory("self.city"), None)
    assert exclusions.of(visitor.customer).withdrawn == {source.pk}


def test_staff_record_a_missed_fact_or_correct_a_misread_one(visitor, agent):
    message = states(visitor, "shoe_size", "31")
    editing.record(message, "son.shoe_size", "31", agent.user, instead_of=visitor.memory("self.shoe_size"))
    editing.record(message, "self.avoids", "wool", agent.user)
    assert visitor.known == {"son.shoe_size": "31", "self.avoids.wool": "wool"}
    assert {(fact.told, fact.source_message_id) for fact in facts.current(visitor.customer)} == {(False, message.pk)}
    assert visitor.memory("son.shoe_size").verified and AuditEvent.objects.filter(action="memory.recorded").count() == 2
    assert message.pk not in exclusions.of(visitor.customer).outdated


@pytest.mark.parametrize(
    ("text", "key", "value", "reason"),
    [
        ("hello", "self.is_admin", "yes", "Choose whom"),
        ("hello", "boss.city", "Ghent", "Choose whom"),
        ("hello", "self.city", " ", "from 1 to 300"),
        ("hello", "self.note", "has diabetes", "health condition"),
        ("hello", "self.shoe_size", "42", "policy"),
        ("I live in Ghent. Please don't save that.", "self.city", "Ghent", "not to remember"),
    ],
)
def test_what_staff_record_passes_the_gate(visitor, agent, text, key, value, reason):
    CategoryPolicy.objects.update_or_create(category="sizes", defaults={"rule": "never"})
    visitor.say(text)
    with pytest.raises(editing.Refused, match=reason):
        editing.record(visitor.last, key, value, agent.user)


@pytest.mark.parametrize("hold", ["", "Case 12"])
def test_the_page_says_when_a_legal_hold_keeps_a_copy(visitor, agent, hold):
    states(visitor, "city", "Ghent")
    Customer.objects.update(legal_hold=hold)
    delete = reverse("admin:memory_usermemory_delete", args=[visitor.memory("self.city").pk])
    assert ("legal hold" in agent.post(delete, {"post": "yes"}, follow=True).text) == bool(hold)
    assert visitor.known == {}


def test_what_was_known_of_a_pet_ends_with_it(visitor):
    message = visitor.write("hello")
    learning.keep(
        message,
        [
            Candidate(attribute="family", topic="dog", value="a dog"),
            Candidate(subject="dog", attribute="age", value="9"),
        ],
    )
    states(visitor, "family", "dog", withdraws=True)
    assert visitor.known == {}
