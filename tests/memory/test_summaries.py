from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from jobs.models import Job
from memory import decay, editing, facts
from memory.models import MemoryCandidate, MemorySummary, UserMemory
from sessions_app import lifecycle, transitions
from sessions_app.state import State
from shop.models import Order, Ticket


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def test_a_summary_has_four_parts_and_no_order_status(visitor):
    items = [{"name": "Canvas rucksack", "quantity": 1, "price": "59.00"}]
    order = Order.objects.create(
        number="A7731",
        customer=visitor.customer,
        status="shipped",
        placed_at=days_ago(3),
        currency="EUR",
        total=59,
        items=items,
    )
    ticket = Ticket.objects.create(
        customer=visitor.customer, order=order, kind="invoice", session_id=visitor.session.pk
    )
    visitor.say("I live in Ghent and I love jazz. I have eczema and can't wear wool.")
    visitor.say("I want to send the rucksack back", reply="Order A7731 has shipped. Shall I ask for a refund?")
    state = State(status="after_sale", phase="confirming", intent="refund", order_id="A7731", asked_in=visitor.last.pk)
    transitions.save(visitor.session, state, "test")
    visitor.come_back()

    summary = visitor.customer.summaries.get()
    assert summary.text.splitlines() == [
        "Facts — city: Ghent; said “I want to send the rucksack back”; about order A7731 (Canvas rucksack, 59.00 EUR); "
        f"asked for an invoice (order A7731), passed to staff as ticket {ticket.pk}",
        "Preferences — likes: I love jazz",
        "Constraints — avoids: wool",
        "Unfinished — asked for a refund (order A7731)",
    ]
    assert len(summary.source_ids) == 3 and summary.vector is not None


def test_an_open_chat_is_summarised_after_some_turns_or_minutes(visitor, settle, settings):
    settings.MEMORY_SUMMARY_TURNS = 3
    visitor.say("I live in Ghent")
    settle()
    first_due = Job.objects.get(kind="memory.migrate").due_at
    visitor.say("I love jazz")
    settle()
    assert Job.objects.get(kind="memory.migrate").due_at == first_due and not MemorySummary.objects.exists()
    visitor.say("I hate stripes")
    settle()
    assert "stripes" in MemorySummary.objects.get().text
    visitor.come_back()
    assert MemorySummary.objects.count() == 1


def test_a_chat_that_nobody_closed_is_summarised_when_it_expires(visitor, settle):
    visitor.say("我住在成都")
    visitor.session.last_active_at = days_ago(1)
    visitor.session.save()
    lifecycle.expire_if_idle(visitor.session)
    settle()
    assert MemorySummary.objects.get().text == "事实 — 所在城市: 成都"


def test_a_newer_fact_supersedes_a_summary(visitor):
    for city in ("Ghent", "Lille"):
        visitor.say(f"I live in {city}")
        visitor.come_back()
    assert list(MemorySummary.objects.order_by("pk").values_list("status", flat=True)) == ["superseded", "active"]


@pytest.mark.parametrize(
    ("kind", "days", "left"), [("preference", 180, 0.5), ("fact", 730, 0.25), ("constraint", 730, 0.5)]
)
def test_each_kind_has_its_half_life(kind, days, left):
    assert decay.strength(UserMemory(kind=kind, last_used_at=days_ago(days)), timezone.now()) == pytest.approx(left)


def test_only_the_unimportant_fades_and_a_dry_run_changes_nothing(visitor):
    visitor.say("I live in Ghent. I love jazz. I love opera. I hate stripes. I'm allergic to wool.")
    editing.pin(visitor.memory("self.likes.opera"), None)
    UserMemory.objects.update(last_used_at=days_ago(4000))
    facts.mark_used(visitor.customer, [visitor.memory("self.dislikes.stripes").pk], visitor.session)

    call_command("decay_memories", dry_run=True, stdout=(listed := StringIO()))
    assert f"self.likes {visitor.memory('self.likes.jazz')}: faded" in listed.getvalue() and len(visitor.known) == 5
    call_command("decay_memories", stdout=StringIO())
    assert sorted(visitor.known.values()) == ["Ghent", "I hate stripes", "I love opera", "wool"]
    assert visitor.customer.past_values.get().reason == "faded"


def test_use_in_several_sessions_promotes(visitor):
    ids = [visitor.say("I love jazz").facts[0].id]
    importance = []
    for _ in range(4):
        for _ in range(3):
            facts.mark_used(visitor.customer, ids, visitor.session)
        importance.append(round(visitor.memory("self.likes.jazz").importance, 2))
        visitor.session = lifecycle.open_session(visitor.customer)
    assert importance == [0.5, 0.5, 0.6, 0.7]


def test_time_ends_a_temporary_fact_and_a_doubt_and_starts_a_plan(visitor):
    visitor.say("I'm away until Friday", sent_at=days_ago(20))
    visitor.say("I think I wear size 40")
    assert visitor.say("I'm moving to Lille next month").kind == "held"
    assert visitor.known == {}
    MemoryCandidate.objects.update(valid_from=days_ago(1), expires_at=days_ago(1))
    decay.run(visitor.customer.pk)
    assert visitor.known == {"self.city": "Lille"}
    assert not MemoryCandidate.objects.exists() and visitor.customer.past_values.get().reason == "expired"


def test_past_the_caps_weak_memories_go_and_old_summaries_merge(visitor, settings):
    settings.MEMORY_MAX_FACTS, settings.MEMORY_MAX_SUMMARIES = 2, 2
    for text in ("I'm allergic to wool", "I love jazz", "I live in Ghent"):
        visitor.say(text)
        visitor.come_back()
    decay.run(visitor.customer.pk)
    assert sorted(visitor.known.values()) == ["Ghent", "wool"]
    merged, _ = MemorySummary.objects.order_by("ended_at")
    assert "wool" in merged.text and "jazz" in merged.text
    visitor.say("Forget my wool allergy")
    merged.refresh_from_db()
    assert merged.text == "Preferences — likes: I love jazz"
