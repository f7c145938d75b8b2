from datetime import timedelta
from pathlib import Path

import pytest
from django.conf import settings
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import connection, transaction
from django.utils import timezone

from customers import identity
from customers.holdings import registry
from customers.models import AuditEvent, Customer
from customers.vault import ledger
from jobs.models import Job
from privacy import erasure, erasure_steps, holds, register
from privacy.export import links
from privacy.models import DataRequest, Erasure, Person
from sessions_app import cache as session_cache
from sessions_app import messages
from sessions_app.models import Message
from shop.models import Order, Ticket
from tests.privacy.conftest import PHONE, everything_stored, on_disk


def test_erasure_leaves_anonymous_orders_and_nothing_else(person, api, settle, client):
    link = links.issue(person, actor=None)
    settle()
    assert "quokka" in everything_stored()

    answer = api("compliance").delete("/api/v1/customers/id-quokka")
    assert (answer.status_code, answer.json()["status"]) == (202, "running")
    settle()

    assert "quokka" not in everything_stored().lower()
    assert PHONE not in everything_stored()
    assert (Order.objects.get().total, Order.objects.get().customer, Ticket.objects.get().details) == (59, None, {})
    assert client.get(link).status_code == 410
    receipt = api("compliance").get(answer.json()["status_url"]).json()
    assert (receipt["status"], receipt["counts"]["sessions_app.message"]) == ("done", 2)
    assert {"rows", "references", "cache"} <= set(receipt["verified"])
    assert AuditEvent.objects.filter(action__startswith="erasure.", customer_number=person.pk).count() == 2


def test_other_customers_keep_everything(person, plant, api, settle):
    plant("wombat")
    settle()
    before = api("compliance").get("/api/v1/customers/id-wombat/export").json()["data"]
    erasure.begin(person, actor=None)
    settle()
    assert api("compliance").get("/api/v1/customers/id-wombat/export").json()["data"] == before


def test_the_person_is_shut_out_before_the_job_runs(person, api):
    own = api(person)
    erasure.begin(person, actor=None)
    assert own.get("/api/v1/customers/id-quokka/export").status_code == 401
    assert api("compliance").get("/api/v1/customers/id-quokka/export").status_code == 404
    with pytest.raises(identity.CustomerGone):
        messages.append(person.sessions.get(), "assistant", "a reply that was on its way")


def test_asking_twice_gives_one_receipt(person, api, settle):
    first, second = (api("compliance").delete("/api/v1/customers/id-quokka").json() for _ in range(2))
    assert first["id"] == second["id"]
    settle()
    assert api("compliance").delete("/api/v1/customers/id-quokka").status_code == 404


@pytest.mark.parametrize("role", ["service", "support", "memory", "own"])
def test_only_compliance_erases(person, api, role):
    assert api(person if role == "own" else role).delete("/api/v1/customers/id-quokka").status_code == 403


def test_a_legal_hold_blocks_it_and_says_why(person, api):
    holds.place(person, "Chargeback dispute", actor=None)
    answer = api("compliance").delete("/api/v1/customers/id-quokka")
    assert answer.status_code == 409
    assert "Chargeback dispute" in answer.json()["detail"]
    assert not ledger.was_erased("id-quokka")
    assert not Erasure.objects.exists()


def test_caches_and_the_admins_log_are_reached(person, settle, monkeypatch):
    in_process = {"quokka": 1}
    monkeypatch.setattr(registry, "process_caches", [in_process.clear])
    key = session_cache.key(person.sessions.get().pk)
    cache.set(key, "quokka")
    clerk = User.objects.create_user("clerk")
    for rows in (Person.objects.all(), Ticket.objects.all(), Message.objects.all(), User.objects.all()):
        LogEntry.objects.log_actions(clerk.pk, rows, CHANGE)

    erasure.begin(person, actor=None)
    settle()

    assert (cache.get(key), in_process) == (None, {})
    assert [entry.object_repr for entry in LogEntry.objects.all()] == ["clerk"]


@pytest.mark.parametrize("crash_at", ["sessions_app.message", "shop.order", "customers.customer", "cache"])
def test_it_resumes_after_a_crash(person, settle, monkeypatch, crash_at):
    key = session_cache.key(person.sessions.get().pk)
    cache.set(key, "quokka")
    remove = erasure_steps._remove

    def remove_then_crash(holding, customer_ids):
        remove(holding, customer_ids)
        assert holding.label != crash_at

    receipt = erasure.begin(person, actor=None)
    with monkeypatch.context() as patch:
        patch.setattr(erasure_steps, "_remove", remove_then_crash)
        patch.setattr(session_cache, "drop", lambda session_id: None)
        settle(failures=True)
    assert Erasure.objects.get().status == "running"

    Job.objects.filter(ref=str(receipt.pk)).update(due_at=timezone.now())
    settle()
    assert Erasure.objects.get().status == "done"
    assert "quokka" not in everything_stored()
    assert cache.get(key) is None


def test_the_scan_finds_a_table_that_nobody_declared(person, monkeypatch):
    monkeypatch.delitem(registry.holdings, Ticket)
    receipt = erasure.begin(person, actor=None)
    with pytest.raises(erasure_steps.Incomplete, match=r"shop\.ticket\.customer, shop\.ticket\.session_id"):
        erasure.remove(str(receipt.pk))
    assert Erasure.objects.get().finished_at is None


def test_the_ledger_erases_again_after_a_restore(person, plant, settle):
    plant("wombat")
    with transaction.atomic():
        erasure.begin(person, actor=None)
        settle()
        transaction.set_rollback(True)  # the database goes back to before, and the ledger's file does not
    assert "quokka" in everything_stored()
    assert "quokka" not in Path(settings.ERASURE_LEDGER).read_text()

    assert erasure.replay_ledger() == 1
    settle()
    assert "quokka" not in everything_stored()
    assert "wombat" in everything_stored()
    assert Erasure.objects.get().replayed
    assert erasure.replay_ledger() == 0


def test_someone_who_returns_by_themselves_is_not_erased_again(person, settle):
    erasure.begin(person, actor=None)
    settle()
    identity.enrol("id-quokka")
    ledger.record("somebody else, later")
    assert erasure.replay_ledger() == 0


def test_imports_do_not_bring_the_person_back(person, api, settle):
    erasure.begin(person, actor=None)
    settle()
    then = (timezone.now() - timedelta(days=9)).isoformat()
    order = {"customer_id": "id-quokka", "status": "shipped", "placed_at": then, "currency": "EUR", "total": "5"}
    order |= {"address": "1 quokka Road", "items": [{"name": "Mug", "quantity": 1, "price": "5"}]}
    said = {"external_id": "m", "role": "customer", "text": "I like quokka", "sent_at": then}

    assert api("service").post("/api/v1/orders", [order | {"id": n} for n in ("new", f"N{person.pk:04}")]).data
    history = {"sessions": [{"external_id": "s", "messages": [said]}]}
    assert api("service").post("/api/v1/customers/id-quokka/history", history).status_code < 500

    assert Order.objects.count() == 2
    assert not Customer.objects.exists()
    assert "quokka" not in everything_stored()


def test_a_customers_request_waits_for_staff_and_is_closed_by_the_erasure(person, api, settle):
    first, second = (api(person).post("/api/v1/customers/id-quokka/erasure-request") for _ in range(2))
    assert (first.status_code, first.json()) == (202, second.json())
    assert first.json()["due_on"] == str(timezone.localdate() + timedelta(days=30))
    settle()
    assert Customer.objects.get().erasing_since is None

    receipt = erasure.begin(person, actor=None)
    settle()
    entry = DataRequest.objects.get()
    assert (entry.outcome, entry.customer, entry.erasure) == ("fulfilled", None, receipt)


def test_their_other_requests_are_closed_and_marked_erased(person, settle, staff):
    register.fulfil(register.receive(person, "access", identity_check="order", actor=None), actor=None)
    register.receive(person, "correction", identity_check="order", actor=None)
    erasure.begin(person, actor=None)
    settle()
    assert list(DataRequest.objects.order_by("pk").values_list("outcome", flat=True)) == ["fulfilled", "erased"]
    assert "nobody on file" not in staff("compliance").get("/admin/privacy/datarequest/").text


@pytest.mark.django_db(transaction=True)
def test_no_bytes_stay_in_the_embedded_databases_files(person, plant, settle):
    embedded, other = connection.vendor == "sqlite", plant("wombat")
    assert on_disk("quokka", settings.DATA_DIR) == embedded
    for each in (person, other):
        erasure.begin(each, actor=None)
    settle()
    assert not on_disk("quokka", settings.DATA_DIR)
    assert [("database_file" in receipt.verified) for receipt in Erasure.objects.all()] == [embedded] * 2
