import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from chat.console import duty, tasks
from chat.console.models import CannedReply, Note
from chat.traces.models import Trace
from customers.models import AuditEvent, Customer
from customers.vault import references
from sessions_app import cache, lifecycle, messages
from sessions_app.models import Session

PHONE = "13812345678"


def act(client, name, session, **fields):
    return client.post(reverse(f"admin:chat_{name}", args=[session.pk]), {"client_id": "one", **fields})


def page(client, session, **options):
    return client.get(reverse("admin:sessions_app_session_change", args=[session.pk]), **options)


def said(session):
    return list(session.messages.order_by("id").values_list("role", "text"))


def test_replying_takes_the_chat_over_and_a_retry_adds_nothing(staff, session):
    agent = staff("support")
    for _ in range(2):
        assert act(agent, "reply", session, text="Hello\r\nthere").status_code == 204
    session.refresh_from_db()
    assert (session.handler, session.assignee) == ("staff", agent.user)
    assert said(session) == [("assistant", "A member of our team has joined the chat."), ("staff", "Hello\nthere")]


def test_a_customers_client_id_cannot_swallow_a_staff_reply(staff, session):
    messages.append(session, "customer", "Hi", client_id="one")
    act(staff("support"), "reply", session, text="Hello")
    assert said(session)[-1] == ("staff", "Hello")


@pytest.mark.parametrize(
    ("text", "cause"), [(" ", "Write something"), ("x" * 4001, "4000"), ("a\0b", "Null"), ("Order {order}", "{order}")]
)
def test_an_unusable_reply_is_refused_with_its_cause(staff, session, text, cause):
    response = act(staff("support"), "reply", session, text=text)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert Session.objects.get().handler == "assistant"


def test_an_ended_chat_takes_notes_but_no_replies(staff, session):
    lifecycle.close_session(session)
    agent = staff("support")
    assert act(agent, "reply", session, text="Late").status_code == 409
    assert act(agent, "note", session, text="Late").status_code == 204
    assert said(session) == []


def test_nothing_is_written_for_a_customer_who_is_being_erased(staff, session):
    Customer.objects.update(erasing_since=timezone.now())
    agent = staff("support")
    assert act(agent, "note", session, text="Late").status_code == 409
    assert page(agent, session).status_code == 404
    assert not Note.objects.exists()


def test_a_note_is_masked_stored_once_and_kept_from_the_customer(staff, api, waiting):
    session, agent = waiting(), staff("support")
    revision = session.revision
    for _ in range(2):
        act(agent, "note", session, text=f"Suspicious, ring {PHONE}")
    assert PHONE not in Note.objects.get().text
    assert "Suspicious, ring <span" in page(agent, session).text
    session.refresh_from_db()
    assert (session.revision, session.handler) == (revision, "waiting")
    assert "Suspicious" not in str(cache.recent(session))
    assert "Suspicious" not in api(session.customer).get(f"/api/v1/sessions/{session.pk}/messages").text


def test_a_note_reaches_no_prompt_and_no_memory(staff, chat, settings):
    settings.TRACE_CONTEXT = True
    chat.say("Hello")
    act(staff("support"), "note", Session.objects.get(), text="My shoe size is 47, zebra")
    chat.say("What is my shoe size?")
    chat.come_back()
    chat.say("What did we talk about? Any zebra crossing?")
    prompts = str(list(Trace.objects.values_list("requests", flat=True)))
    assert "What is my shoe size?" in prompts
    assert "47, zebra" not in prompts
    assert not chat.customer.memories.filter(value="47").exists()


def test_the_customer_is_told_of_each_change(staff, waiting):
    session, agent, colleague = waiting(), staff("support"), staff("support").user
    colleague.first_name = "Wen"
    colleague.save()
    act(agent, "assign", session, assignee=colleague.pk)
    act(agent, "hand_back", session)
    act(agent, "resolve", session)
    assert [text for _, text in said(session)[1:]] == [
        "Wen has joined the chat.",
        "You are chatting with the assistant again.",
        "Our team has marked this chat as resolved.",
    ]
    assert Session.objects.get().status == "closed"


def test_a_chat_cannot_be_given_to_someone_who_may_not_answer_it(staff, session):
    for assignee in (staff("compliance").user.pk, "", "nobody"):
        assert act(staff("support"), "assign", session, assignee=assignee).status_code == 400


def test_a_live_page_is_sent_again_only_when_it_has_changed(staff, waiting):
    session, agent = waiting(), staff("support")
    changes = [
        lambda: messages.append(session, "customer", "Hello?"),
        lambda: act(agent, "note", session, text="Seen"),
        waiting,
    ]
    for change in changes:
        shown = {"X-Shown-Version": page(agent, session).context["version"]}
        assert page(agent, session, headers=shown).status_code == 204
        change()
        assert page(agent, session, headers=shown).status_code == 200


def test_a_long_chat_opens_at_its_end_and_can_be_shown_whole(staff, session, monkeypatch):
    monkeypatch.setattr("chat.console.chat_page.LATEST", 2)
    for text in "abc":
        messages.append(session, "customer", text)
    agent = staff("support")
    assert [entry.row.text for entry in page(agent, session).context["entries"]] == ["b", "c"]
    assert len(page(agent, session, query_params={"all": 1}).context["entries"]) == 3


def test_canned_replies_are_filled_in_and_start_in_the_chats_language(staff, waiting):
    CannedReply.objects.create(title="A", language="en", text="Hi {customer}, {order}")
    CannedReply.objects.create(title="B", language="zh", text="{customer}您好")
    shown = page(staff("support"), waiting(name=r"Lin \1", language="zh")).context["canned_replies"]
    assert shown == [("B", r"Lin \1您好"), ("A", r"Hi Lin \1, {order}")]


def reveal(client, customer, **fields):
    return client.post(reverse("admin:reveal", args=[customer.pk]), fields)


@pytest.mark.parametrize(("role", "offered"), [("support", False), ("supervisor", True)])
def test_staff_see_previews(staff, waiting, role, offered):
    shown = page(staff(role), waiting(f"Ring {PHONE}")).text
    assert "138****5678" in shown
    assert PHONE not in shown
    assert ("data-reference" in shown) == offered


def test_revealing_needs_a_reason_and_is_audited_without_the_value(staff, customer):
    reference, supervisor = references.store(customer, "PHONE", PHONE), staff("supervisor")
    assert reveal(supervisor, customer, reference=reference).status_code == 400
    assert reveal(supervisor, customer, reference=reference, reason="contact").json() == {"value": PHONE}
    event = AuditEvent.objects.get(action="vault.revealed")
    assert (event.actor, event.customer_number) == (f"staff:{supervisor.user.username}", customer.pk)
    assert json.dumps(event.details, sort_keys=True) == '{"kind": "PHONE", "reason": "contact"}'


def test_one_customers_reference_reveals_nothing_under_another(staff, customer, make_customer):
    reference = references.store(customer, "PHONE", PHONE)
    assert reveal(staff("supervisor"), make_customer(), reference=reference, reason="contact").status_code == 404


@pytest.mark.parametrize(("on_duty", "news"), [(False, "Our hours: 9-18."), (True, "helping other customers")])
def test_a_customer_kept_waiting_is_told_once_what_to_expect(staff, waiting, settings, on_duty, news):
    settings.STAFF_HOURS = "9-18"
    if on_duty:
        duty.check_in(staff("support").user)
    patient, recent = waiting(), waiting()
    Session.objects.filter(pk=patient.pk).update(handed_off_at=timezone.now() - timedelta(minutes=6))
    for _ in range(2):
        tasks.reassure_waiting_customers()
    assert len(said(recent)) == 1
    [(_, notice)] = said(patient)[1:]
    assert news in notice
    assert "back to the assistant" in notice
