from django.utils import timezone

from chat.portal import signing_in
from config.celery import SCHEDULE
from customers import identity
from customers.models import AuditEvent, Customer
from customers.vault.models import VaultEntry
from privacy import holds, register, retention
from privacy.models import DataRequest, RetentionPeriod
from sessions_app.models import Message
from shop.models import GuestAccess, Ticket
from tests.privacy.conftest import everything_stored


def test_chats_go_on_schedule_with_the_values_that_only_they_mention(person, days_pass):
    assert "privacy.tasks.schedule_retention" in SCHEDULE
    days_pass(729)
    assert Message.objects.count() == 2
    days_pass(2)
    assert not Message.objects.exists()
    assert [entry.kind for entry in VaultEntry.objects.all()] == ["EMAIL"]  # the open ticket still refers to it
    assert AuditEvent.objects.filter(action="retention.enforced").latest("pk").details["conversations"] >= 2


def test_closed_tickets_lose_their_personal_part_once(person, days_pass):
    Ticket.objects.update(status="approved", decided_at=timezone.now())
    days_pass(731)
    assert list(Ticket.objects.values_list("customer", "details")) == [(None, {})]
    assert "tickets" not in retention.enforce()


def test_an_empty_period_keeps_for_good(person, days_pass):
    retention.periods()
    RetentionPeriod.objects.update(days=None)
    days_pass(9000)
    assert Message.objects.count() == 2


def test_a_legal_hold_pauses_retention_for_that_person_alone(person, plant, days_pass):
    plant("wombat")
    holds.place(person, "Court order", actor=None)
    days_pass(2000)
    assert set(Message.objects.values_list("customer", flat=True)) == {person.pk}
    assert VaultEntry.objects.filter(customer=person).count() == 2
    assert AuditEvent.objects.filter(action="hold.placed").exists()


def test_a_hold_keeps_the_guest_who_proved_the_persons_order(person, days_pass):
    guest, _ = identity.new_guest(), identity.new_guest()
    GuestAccess.objects.create(customer=guest, order=person.orders.get())
    holds.place(person, "Court order", actor=None)
    days_pass(31)
    assert set(Customer.objects.all()) == {person, guest}


def test_a_guest_goes_entirely_unless_staff_still_owe_an_answer(person, days_pass):
    Customer.objects.update(is_guest=True)
    days_pass(31)
    assert Customer.objects.exists()
    Ticket.objects.update(status="rejected")
    days_pass(1)
    assert "quokka" not in everything_stored()


def test_closed_requests_and_old_audit_events_go_and_open_requests_stay(customer, days_pass):
    register.fulfil(register.receive(customer, "access", identity_check="order", actor=None), actor=None)
    register.receive(customer, "erasure", identity_check="order", actor=None)
    days_pass(1096)
    assert DataRequest.objects.get().kind == "erasure"
    assert not AuditEvent.objects.filter(action__startswith="request.").exists()


def test_someone_who_registered_is_not_removed_with_the_guests(db, days_pass):
    identity.new_guest()
    registered = signing_in.register("bob", "a long pass phrase", customer=None)
    days_pass(31)
    assert list(Customer.objects.all()) == [registered]
