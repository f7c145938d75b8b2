"""The case is remembered: in the visit's summary, for the next visit, and by what a confirmed request teaches."""

from dataclasses import replace

import pytest
from django.utils import timezone

from customers import identity
from memory import confirmed, editing, facts, visits
from memory.models import CategoryPolicy, MemorySummary
from sessions_app import lifecycle, messages, transitions
from sessions_app.state import Case, Request
from shop.models import Ticket
from shop.signals import ticket_decided

BUDS = ("Pebble earbuds",)


def note(visitor, *cases, **fields):
    transitions.save(visitor.session, replace(transitions.load(visitor.session), cases=cases, **fields), "test")


def report(visitor, words="the left one has gone silent", said=None, **fields):
    message = visitor.write(said or f"About the earbuds: {words}")
    case = Case("refund", "A100", BUDS, words, "defect", message.pk, message.pk, **fields)
    note(visitor, case)
    return case


def ticket_of(visitor, kind="exchange", **fields):
    return Ticket.objects.create(customer=visitor.customer, kind=kind, **{"session_id": visitor.session.pk} | fields)


def decide(ticket, status="approved"):
    ticket.status = status
    ticket.save()
    ticket_decided.send(Ticket, ticket=ticket)


def test_a_summary_has_the_fault_the_ticket_the_promise_and_what_is_left(visitor):
    ticket = ticket_of(visitor, "refund")
    case = report(visitor, ticket=ticket.pk, outcome="done")
    asked = visitor.write("invoice")
    note(visitor, case, waiting=(Request("invoice", "A200", asked_in=asked.pk),))
    promised = messages.append(visitor.session, "staff", "Sorry about this. I'll refund you $150 by Friday.")
    visitor.come_back()

    summary = MemorySummary.objects.get()
    assert {line["text"]: line["message"] for line in summary.lines} == {
        f"staff undertook on {timezone.localdate()}: “I'll refund you $150 by Friday.”": promised.pk,
        "reported a fault in Pebble earbuds of order A100: “the left one has gone silent”": case.message,
        f"asked for a refund (Pebble earbuds of order A100), passed to staff as ticket {ticket.pk}": case.message,
        "asked for an invoice (order A200)": asked.pk,
    }
    assert summary.text.endswith("\nUnfinished — asked for an invoice (order A200)")


def test_earlier_visits_are_known_newest_first_with_no_worker(visitor, make_customer):
    sessions = []
    for words in ("it crackles", "it will not charge", None, "the case is cracked"):
        visitor.session = lifecycle.open_session(visitor.customer)
        sessions.append(visitor.session)
        if words:
            report(visitor, words)
    recent = visits.recent(visitor.customer, before=sessions[3])
    assert [(each.session_id, each.cases[0].fault) for each in recent] == [
        (sessions[1].pk, "it will not charge"),
        (sessions[0].pk, "it crackles"),
    ]
    assert len(visits.recent(visitor.customer, before=sessions[1])) == 1 and not visits.recent(make_customer())


def test_a_visit_from_before_there_were_cases_is_known_by_its_task(visitor):
    note(visitor, intent="refund", order_id="A100", phase="closing", asked_in=visitor.write("refund it").pk)
    ((case,),) = [visit.cases for visit in visits.recent(visitor.customer)]
    assert (case.intent, case.order_id) == ("refund", "A100")


@pytest.mark.parametrize("how", ["memory off", "summary deleted", "not to be saved"])
def test_a_case_goes_with_what_it_came_from(visitor, how):
    report(visitor, said="The left one has gone silent. Please don't save that." if how == "not to be saved" else None)
    if how == "memory off":
        identity.switch_memory(visitor.customer, on=False, actor=None)
        assert not visits.recent(visitor.customer)
        identity.switch_memory(visitor.customer, on=True, actor=None)
    elif how == "summary deleted":
        visitor.come_back()
        editing.delete_summary(MemorySummary.objects.get(), None)
    assert not visits.recent(visitor.customer)
    visitor.come_back()
    assert not MemorySummary.objects.exists()


def test_forgetting_a_fact_takes_the_words_of_its_message_and_leaves_the_case(visitor):
    report(visitor, said="I live in Ghent. The left one has gone silent.")
    visitor.come_back()
    editing.delete(visitor.memory("self.city"), None)
    ((case,),) = [visit.cases for visit in visits.recent(visitor.customer)]
    assert (case.items, case.fault) == (BUDS, "")
    assert MemorySummary.objects.get().text == "Unfinished — asked for a refund (Pebble earbuds of order A100)"


def test_a_fault_that_tells_a_condition_counts_but_is_not_quoted(visitor):
    report(visitor, "they made my eczema flare up")
    visitor.come_back()
    assert visits.recent(visitor.customer)[0].cases[0].fault == ""
    assert "a fault in Pebble" in MemorySummary.objects.get().text and "eczema" not in str(
        MemorySummary.objects.get().lines
    )
    assert visits.times_reported(visitor.customer, visitor.session, BUDS) == 1


@pytest.mark.parametrize("read_first", [True, False])
def test_an_approved_exchange_supersedes_the_size_in_the_same_message(visitor, settle, read_first):
    message = visitor.write("My shoe size is 42 and I live in Ghent. These pinch, so please swap them.")
    ticket = ticket_of(visitor)
    note(visitor, Case("exchange", message=message.pk, ticket=ticket.pk, teaches={"self.shoe_size": "43"}))
    if read_first:
        assert visitor.known["self.shoe_size"] == "42"
    decide(ticket)
    settle()
    assert visitor.known == {"self.shoe_size": "43", "self.city": "Ghent"}
    assert {fact.key: fact.told for fact in facts.current(visitor.customer)} == {
        "self.shoe_size": False,
        "self.city": True,
    }


@pytest.mark.parametrize("meanwhile", ["rejected", "My shoe size is 44", "Forget my shoe size"])
def test_an_exchange_teaches_nothing_once_overtaken(visitor, meanwhile):
    visitor.say("My shoe size is 42")
    ticket = ticket_of(visitor)
    note(visitor, Case("exchange", message=visitor.last.pk, ticket=ticket.pk, teaches={"self.shoe_size": "43"}))
    if meanwhile != "rejected":
        visitor.say(meanwhile)
    before = visitor.known
    decide(ticket, "rejected" if meanwhile == "rejected" else "approved")
    assert visitor.known == before


def test_a_confirmed_request_meets_the_conflict_rules(visitor, staff):
    def confirm(title):
        confirmed.teach(visitor.customer, visitor.write("yes").pk, "self.invoice_title", title)

    for title in ("Acme Ltd", "Borealis BV", "", "x" * 400):
        confirm(title)
    assert visitor.known["self.invoice_title"] == "Borealis BV"
    editing.verify(visitor.memory("self.invoice_title"), staff("support").user)
    confirm("Cirrus SA")
    assert visitor.known["self.invoice_title"] == "Borealis BV"
    assert visitor.customer.candidates.get().value == "Cirrus SA"


@pytest.mark.parametrize("bar", ["never", "ask", "off the record", "memory off"])
def test_a_confirmed_request_passes_the_gate(visitor, bar):
    CategoryPolicy.objects.update_or_create(
        category="sizes", defaults={"rule": bar if bar in ("never", "ask") else "keep"}
    )
    visitor.write("Send a 43. Please don't save that." if bar == "off the record" else "Send a 43.")
    identity.switch_memory(visitor.customer, on=bar != "memory off", actor=None)
    confirmed.teach(visitor.customer, visitor.write("yes").pk, "self.shoe_size", "43")
    assert not visitor.customer.memories.exists() and not visitor.customer.candidates.exists()


def test_reports_of_a_fault_are_counted_once_a_visit(visitor):
    repair = {"items": [{"index": 0, "name": BUDS[0], "quantity": 1}], "details": {"fault": "silent"}}
    report(visitor, ticket=ticket_of(visitor, "repair", **repair).pk)
    visitor.come_back()
    report(visitor)
    ticket_of(visitor, "repair", session_id=None, **repair)
    ticket_of(visitor, "refund", session_id=None, items=repair["items"], details={"reason": "not needed"})
    visitor.come_back()
    report(visitor)
    counts = [visits.times_reported(visitor.customer, visitor.session, names) for names in (BUDS, ["Lamp"], [])]
    assert counts == [3, 0, 0]
    identity.switch_memory(visitor.customer, on=False, actor=None)
    assert visits.times_reported(visitor.customer, visitor.session, BUDS) == 2
