from dataclasses import replace
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from sessions_app import handoff, lifecycle, messages, transitions
from sessions_app.state import Case
from shop import tickets
from shop.models import Ticket

PROMISE = "I will send you a new lid tomorrow."


def page(client, session):
    return client.get(reverse("admin:sessions_app_session_change", args=[session.pk]))


def briefing(client, session):
    return page(client, session).text.partition('id="briefing"')[2]


def track(client, message, /, **fields):
    chosen = {"message": message.pk, "owner": client.user.pk, "due": timezone.localdate() + timedelta(days=1)}
    return client.post(reverse("admin:chat_promise", args=[message.session_id]), chosen | fields)


def test_an_undertaking_becomes_one_ticket_and_shows_in_the_inbox_when_overdue(staff, waiting):
    session, agent = waiting(), staff("support")
    replies = [handoff.reply_as_staff(session, agent.user, text) for text in ("Hello there.", PROMISE)]
    plain, offer = (entry.promise for entry in page(agent, session).context["entries"] if entry.promise)
    assert (plain.suggested, offer.suggested, offer.due) == (False, True, timezone.localdate() + timedelta(days=1))
    for _ in range(2):
        assert track(agent, replies[1]).status_code == 204
    ticket = Ticket.objects.get()
    assert (ticket.kind, ticket.owner, timezone.localdate(ticket.due_at)) == ("promise", agent.user, offer.due)
    assert "new lid" not in agent.get("/admin/inbox/").text
    Ticket.objects.update(due_at=timezone.now())
    assert "new lid" in agent.get("/admin/inbox/").text


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"due": "soon"}, "Give the day"),
        ({"due": "2001-01-01"}, "not before"),
        ({"owner": "0"}, "Choose someone"),
        ({"message": "0"}, "Only a staff reply"),
    ],
)
def test_an_unusable_promise_is_refused_with_its_cause(staff, waiting, fields, cause):
    agent = staff("support")
    assert cause in track(agent, handoff.reply_as_staff(waiting(), agent.user, PROMISE), **fields).json()["detail"]
    assert not Ticket.objects.exists()


def test_a_returning_customer_is_briefed_with_what_changed_and_that_it_is_the_third_time(staff, customer, ended):
    def broken(fault, **more):
        return (Case("repair", items=("Earbuds",), fault=fault, message=10**12, **more),)

    agent = staff("supervisor")
    ended(("They crackle", "done"), customer=customer, days_ago=30, cases=broken("They crackle", outcome="done"))
    last = ended(("No sound", "asked"), customer=customer, days_ago=3, cases=broken("No sound"))
    handoff.reply_as_staff(last, agent.user, PROMISE)
    complaint = Ticket.objects.create(customer=customer, kind="complaint", summary="Rude courier")
    tickets.decide(complaint, True, "", agent.user)
    session = lifecycle.open_session(customer)
    transitions.save(session, replace(transitions.load(session), cases=broken("Dead again")), "test")

    top, _, rest = briefing(agent, session).partition('id="promised"')
    promised, _, since = rest.partition("</section>")
    assert all(words in top for words in ("third time", "Earbuds", "Dead again"))
    assert "new lid" in promised
    for words in ("Rude courier", "Not seen yet", "No sound"):
        assert words in since.partition("</section>")[0]


def test_the_briefing_follows_what_is_said_while_waiting(staff, waiting):
    session, agent = waiting(), staff("support")
    said = messages.append(session, "customer", "Give me my money back!", pending=True)
    before = page(agent, session).context["version"]
    session.messages.filter(pk=said.pk).update(pending=False, understood=["refund"])
    after = page(agent, session).context
    assert (after["briefing"].goals, after["version"] != before) == (["refund"], True)


def test_an_agent_sees_the_shops_own_number_as_they_typed_it(staff, waiting):
    session, agent = waiting("Mine is 13812345678"), staff("support")
    handoff.reply_as_staff(session, agent.user, "Ring us on 13900001111, or we ring 13812345678")
    shown = page(agent, session).text
    assert "13900001111" in shown and "13812345678" not in shown


def test_a_chat_shows_its_photos_and_tickets_and_opens_a_new_one(staff, waiting):
    session, agent = waiting(), staff("support")
    messages.append(session, "customer", "Look", extras={"photos": [7]})
    items = [{"index": 0, "name": "Teacup", "quantity": 2}]
    Ticket.objects.create(customer=session.customer, kind="refund", items=items, amount="12.50")
    shown, new = page(agent, session).text, f"{reverse('admin:shop_ticket_add')}?session={session.pk}"
    for part in (f'<img src="{reverse("photo", args=[7])}"', "Teacup × 2", "12.50", f'href="{new}"'):
        assert part in shown
    assert agent.get(new).status_code == 200
