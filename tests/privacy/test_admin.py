from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from chat.console import people
from customers.models import AuditEvent, Customer
from customers.vault import crypto
from memory import editing
from privacy import retention
from privacy.models import DataRequest, Erasure
from shop.models import Order
from tests.privacy.conftest import PHONE

PEOPLE = "/admin/privacy/person/"
REQUESTS = "/admin/privacy/datarequest/"


@pytest.fixture
def officer(staff):
    return staff("compliance")


def test_a_person_is_found_without_decrypting_anything(person, customer, officer, monkeypatch):
    monkeypatch.delattr(crypto, "decrypt")
    terms = [
        "ID-Quokka",
        "quok",
        "quokka name",
        "1111",
        "138****1111",
        f"#N{person.pk:04}",
        "Quokka@example.com",
        "quokka@example.org",
    ]
    for term in [*terms, "+86 138-0000-1111"]:
        assert [found.pk for found in officer.get(PEOPLE, {"q": term}).context["cl"].result_list] == [person.pk], term
    assert not officer.get(PEOPLE, {"q": "13900002222"}).context["cl"].result_list


def test_a_person_is_found_by_a_remembered_name_unless_it_is_masked(chat, settle):
    chat.say("My name is Élodie Marsh")
    settle()
    assert list(people.find("élodie")) == [chat.customer]
    editing.mask(chat.customer.memories.get(key="self.name"), None)
    assert not people.find("élodie")


def test_a_person_is_found_by_the_last_digits_of_an_orders_phone(customer, api):
    order = {"id": "A1", "customer_id": customer.external_id, "phone": "+44 7911 123456", "status": "pending"}
    order |= {"placed_at": timezone.now(), "currency": "GBP", "total": "5"}
    api("service").post("/api/v1/orders", [order | {"items": [{"name": "Mug", "quantity": 1, "price": "5"}]}])
    assert (list(people.find("3456")), list(people.find("3457"))) == ([customer], [])


def test_orders_without_an_account_are_pointed_out(person, officer):
    Order.objects.update(customer=None)
    assert f"#N{person.pk:04}" in officer.get(PEOPLE, {"q": "quokka@example.com"}).text


def test_erasing_needs_an_identity_check_and_the_typed_id(person, officer, settle):
    page = f"{PEOPLE}{person.pk}/erase/"
    assert {line.title: line.count for line in officer.get(page).context["lines"]}["Messages"] == 2
    for wrong in ({"confirmation": "id-quokka"}, {"confirmation": "yes", "identity_check": "order"}):
        assert officer.post(page, wrong).context["form"].errors
    assert not Erasure.objects.exists()

    answer = officer.post(page, {"confirmation": "id-quokka", "identity_check": "order"}, follow=True)
    assert "is being removed" in answer.text
    settle()
    receipt = officer.get(f"{PEOPLE}{person.pk}/change/", follow=True).text
    assert "has been erased" in receipt
    assert "quokka" not in receipt
    assert DataRequest.objects.values_list("outcome", "identity_check").get() == ("fulfilled", "order")


def test_a_hold_is_shown_in_place_of_erasing_until_it_is_lifted(person, officer):
    page, confirmed = f"{PEOPLE}{person.pk}", {"confirmation": "id-quokka", "identity_check": "order"}
    officer.post(f"{page}/hold/", {"reason": "Tax inquiry <b>"})
    assert "Tax inquiry &lt;b&gt;" in officer.post(f"{page}/erase/", confirmed).text
    assert not Erasure.objects.exists()
    officer.post(f"{page}/hold/", {"lift": ""})
    assert officer.post(f"{page}/erase/", confirmed).status_code == 302


def test_exporting_gives_one_link_and_one_entry_however_often_the_page_is_reloaded(person, officer, client):
    page = f"{PEOPLE}{person.pk}/export/"
    form = {"identity_check": "contact", "mark": officer.get(page).context["form"]["mark"].value()}
    link = officer.post(page, form, follow=True).context["secret"]
    for again in (officer.get(f"{page}?made"), officer.post(page, form, follow=True)):
        assert "still works" in again.text
    assert client.get(link)["Content-Type"] == "application/zip"
    assert DataRequest.objects.values_list("kind", "outcome").get() == ("access", "fulfilled")
    assert AuditEvent.objects.get(action="export.link_issued").actor == f"staff:{officer.user.username}"


@pytest.mark.parametrize("role", ["support", "supervisor"])
def test_other_staff_get_nowhere(person, staff, role):
    clerk = staff(role)
    for step in ("change", "export", "erase", "hold"):
        assert clerk.post(f"{PEOPLE}{person.pk}/{step}/").status_code == 403


def enter(officer, **fields):
    return officer.post(f"{REQUESTS}add/", {"kind": "objection", "received_on": timezone.localdate(), **fields})


def decide(officer, **fields):
    entry = DataRequest.objects.get()
    form = {"kind": entry.kind, "received_on": entry.received_on, "due_on": entry.due_on, **fields}
    answer = officer.post(f"{REQUESTS}{entry.pk}/change/", form)
    return set(answer.context["adminform"].form.errors) if answer.status_code == 200 else answer.status_code


def test_a_request_is_due_from_the_day_it_arrived(person, officer):
    enter(officer, who=PHONE, received_on=timezone.localdate() - timedelta(days=31))
    entry = DataRequest.objects.get()
    assert (entry.customer, entry.overdue) == (person, True)
    assert list(officer.get(REQUESTS, {"overdue": "yes"}).context["cl"].result_list) == [entry]


def test_a_request_from_a_stranger_can_be_recorded_but_not_pinned_on_anyone(officer):
    assert "Nobody matches" in enter(officer, who="nobody").text
    enter(officer)
    assert DataRequest.objects.get().customer is None


def test_a_request_is_never_pinned_on_a_partial_match(person, officer):
    assert "These are close: id-quokka" in enter(officer, who="quok").text


def test_a_note_is_encrypted_and_readable_but_keeps_no_secret(officer):
    enter(officer, note="Reply to ada@example.com. Her card is 4111 1111 1111 1111")
    page = officer.get(f"{REQUESTS}{DataRequest.objects.get().pk}/change/").text
    assert "Reply to ada@example.com. Her card is [CARD]" in page
    with connection.cursor() as cursor:
        cursor.execute("SELECT note FROM privacy_datarequest")
        assert "example.com" not in cursor.fetchone()[0]


def test_closing_needs_a_reason_or_a_check_and_is_final(person, officer):
    enter(officer, who="id-quokka")
    assert decide(officer, outcome="refused") == {"refusal_reason"}
    assert decide(officer, outcome="fulfilled") == {"identity_check"}
    assert decide(officer, outcome="fulfilled", identity_check="order", kind="erasure") == {"outcome"}
    assert decide(officer, outcome="fulfilled", identity_check="order") == 302
    assert not Customer.objects.get().memory_enabled
    assert decide(officer, outcome="open") == 403
    assert officer.get(f"{REQUESTS}{DataRequest.objects.get().pk}/change/").status_code == 200


def test_changing_a_retention_period_is_audited(officer):
    page = f"/admin/privacy/retentionperiod/{retention.periods()[0].pk}/change/"
    assert officer.post(page, {"days": 0}).status_code == 200
    officer.post(page, {"days": 90})
    assert AuditEvent.objects.get(action="retention.changed").details == {
        "kind": "conversations",
        "was": 730,
        "days": 90,
    }
