import pytest
from django.utils import timezone

from privacy import erasure, holds
from sessions_app import messages
from shop import tickets
from shop.models import Order, Ticket
from tests.privacy.conftest import everything_stored, unzip

PROMISE = "I will send you a new pangolin mug by Friday"


@pytest.fixture
def promised(person, settle):
    """Staff undertook something, which memory has read and which became a ticket. The order has a carrier's scan."""
    session = person.sessions.get()
    reply = messages.append(session, "staff", PROMISE)
    tickets.open_promise(
        customer=person,
        message_id=reply.pk,
        summary=PROMISE,
        owner_id=None,
        due_at=timezone.now(),
        session_id=session.pk,
    )
    Order.objects.update(events=[{"at": timezone.now().isoformat(), "text": "Signed for by quokka"}])
    settle()
    return person


def test_the_export_has_the_promise_and_the_scan(promised, api):
    orders_and_tickets = unzip(api(promised).get("/api/v1/customers/id-quokka/export.zip"))["index.html"].partition(
        "<h2>Orders"
    )[2]
    assert PROMISE in orders_and_tickets and "Signed for by quokka" in orders_and_tickets


def test_erasure_leaves_no_word_of_them_and_marks_the_open_tickets(promised, settle):
    erasure.begin(promised, actor=None)
    settle()
    assert "pangolin" not in everything_stored() and "quokka" not in everything_stored()
    assert list(Ticket.objects.values_list("customer_erased", flat=True)) == [True, True]


def test_retention_removes_a_kept_promise_once_no_hold_keeps_it(promised, days_pass):
    Ticket.objects.update(status="resolved", decided_at=timezone.now())
    holds.place(promised, "Court order", actor=None)
    days_pass(731)
    assert Ticket.objects.filter(summary=PROMISE).exists()
    holds.lift(promised, actor=None)
    days_pass(1)
    assert "pangolin" not in everything_stored()
