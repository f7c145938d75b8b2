import json

import pytest
from django.utils import timezone

from chat.guest_merge import merge_guest
from customers import identity
from memory import editing
from privacy import holds, register
from privacy.models import HeldRecord
from tests.privacy.conftest import unzip

PERSON = "/api/v1/customers/id-quokka"
WAYS_TO_DELETE = {
    "staff": lambda person, chat: editing.delete(person.memories.get(value="quokka"), None),
    "asking": lambda person, chat: chat.say("Forget my favourite colour"),
    "objecting": lambda person, chat: register.fulfil(
        register.receive(person, "objection", identity_check="order", actor=None), actor=None
    ),
}


def kept(api, who):
    return json.dumps(api(who).get(f"{PERSON}/export").json()["data"].get("privacy.heldrecord"))


@pytest.mark.parametrize("way", WAYS_TO_DELETE)
def test_a_memory_deleted_under_a_hold_is_hidden_and_kept_until_it_is_lifted(person, make_chat, api, settle, way):
    settle()
    holds.place(person, "Court order", actor=None)
    WAYS_TO_DELETE[way](person, make_chat(person))
    settle()
    assert "quokka" not in json.dumps(api("support").get(f"{PERSON}/memories").json())
    assert ("quokka" in kept(api, "compliance"), "quokka" in kept(api, person)) == (True, False)
    assert "<dd>quokka</dd>" in unzip(api("compliance").get(f"{PERSON}/export.zip"))["index.html"]
    holds.lift(person, actor=None)
    assert not HeldRecord.objects.exists()


def test_with_no_hold_no_copy_is_made(person, settle):
    settle()
    WAYS_TO_DELETE["staff"](person, None)
    assert not HeldRecord.objects.exists()


def test_staff_who_delete_a_held_memory_are_told_of_the_copy(person, staff, settle):
    settle()
    holds.place(person, "Court order", actor=None)
    page = f"/admin/memory/usermemory/{person.memories.get(value='quokka').pk}/delete/"
    assert "a copy is kept" in staff("compliance").post(page, {"post": "yes"}, follow=True).text


def test_the_officer_who_fulfils_an_objection_is_told_of_the_copy(person, staff):
    holds.place(person, "Court order", actor=None)
    entry, today = register.receive(person, "objection", identity_check="order", actor=None), timezone.localdate()
    form = {
        "kind": entry.kind,
        "received_on": today,
        "due_on": today,
        "identity_check": "order",
        "outcome": "fulfilled",
    }
    page = staff("compliance").post(f"/admin/privacy/datarequest/{entry.pk}/change/", form, follow=True)
    assert "a copy is kept" in page.text


def test_a_guests_hold_and_copies_follow_them_when_they_sign_in(customer, make_chat, settle):
    guest = identity.new_guest()
    make_chat(guest).say("My favourite colour is teal")
    settle()
    holds.place(guest, "Chargeback", actor=None)
    editing.delete(guest.memories.get(value="teal"), None)
    merge_guest(guest, customer)
    customer.refresh_from_db()
    assert customer.legal_hold == "Chargeback"
    assert "teal" in [copy.record.get("value") for copy in customer.held_records.all()]
