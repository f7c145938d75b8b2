import json

import pytest

from customers import identity
from customers.models import Customer
from privacy import erasure, holds
from privacy.models import Erasure
from sessions_app import lifecycle, messages
from shop import contacts, guest_orders
from shop.models import Order
from tests.privacy.conftest import everything_stored, unzip

PERSON = "/api/v1/customers/id-quokka"


@pytest.fixture
def visit(person):
    """A guest says `marker`, and types the person's e-mail address, with or without an order's number."""

    def make(marker, number=f"N{person.pk:04}"):
        guest = identity.new_guest()
        messages.append(lifecycle.open_session(guest), "customer", f"I am {marker}, quokka@example.com")
        assert not number or guest_orders.unlock(guest, number, "quokka@example.com")
        return guest

    return make


def test_guests_are_linked_by_what_they_proved_and_listed_for_what_they_typed(person, plant, visit, api):
    contact = {"email_index": contacts.email_index("quokka@example.com"), "placed_at": person.created_at, "total": 1}
    Order.objects.create(number="no-account", **contact)
    Order.objects.create(number="a-relatives", customer=plant("wombat"), **contact)
    made = [visit("a"), visit("b", "no-account"), visit("c", "a-relatives"), visit("d", None)]
    identity.new_guest()
    listed = api("compliance").get(f"{PERSON}/guests").json()["results"]
    assert [link["id"] for link in listed] == [guest.external_id for guest in made]
    assert [link["proven"] for link in listed] == [True, True, False, False]


def test_an_officers_export_covers_proven_guests_and_the_customers_own_does_not(person, visit, api):
    proven, unproven = visit("numbat"), visit("dingo", None)

    def words(who, **choices):
        export = json.dumps(api(who).get(f"{PERSON}/export", choices).json())
        return {word for word in ("numbat", "dingo") if f"I am {word}, quokka@example.com" in export}

    assert words("compliance") == {"numbat"}
    assert words("compliance", include=unproven.external_id, leave_out=proven.external_id) == {"dingo"}
    assert words(person, include=unproven.external_id) == set()


def test_an_export_link_holds_the_guests_who_were_ticked(person, visit, staff, client):
    ticked, _ = visit("numbat"), visit("dingo")
    form = {"identity_check": "order", "guests": ticked.pk}
    link = staff("compliance").post(f"/admin/privacy/person/{person.pk}/export/", form, follow=True).context["secret"]
    page = unzip(client.get(link))["index.html"]
    assert "numbat" in page and "dingo" not in page


def test_erasure_covers_proven_guests_and_the_receipt_counts_who_was_left(person, visit, api, settle):
    gone, spared, _ = visit("numbat"), visit("dingo"), visit("bilby", None)
    own = api(gone)
    assert api("compliance").delete(f"{PERSON}?leave_out=mistyped").json().keys() == {"leave_out"}
    started = api("compliance").delete(f"{PERSON}?leave_out={spared.external_id}").json()
    assert own.post("/api/v1/sessions", {}).status_code == 401
    settle()

    assert [word in everything_stored() for word in ("numbat", "dingo", "bilby")] == [False, True, True]
    receipt = api("compliance").get(started["status_url"]).json()
    assert receipt["left_out"] == {"proven_guests": 1, "mentioning_guests": 1, "unclaimed_orders": 0}
    assert (receipt["guests"], receipt["counts"]["sessions_app.message"]) == (1, 3)
    assert {"backups", "database_file"} <= set(receipt["not_checked"]) - set(receipt["verified"])


def test_a_hold_on_either_identity_stops_the_erasure_of_both(person, visit, api):
    guest = visit("numbat")
    holds.place(person, "Fraud enquiry", actor=None)
    with pytest.raises(erasure.LegalHold):
        erasure.begin(guest, actor=None)
    holds.lift(person, actor=None)
    holds.place(guest, "Chargeback", actor=None)
    refused = api("compliance").delete(PERSON)
    assert (refused.status_code, guest.external_id in refused.json()["detail"]) == (409, True)
    assert not Erasure.objects.exists()
    assert api("compliance").delete(f"{PERSON}?leave_out={guest.external_id}").status_code == 202
    assert Customer.objects.get(erasing_since=None) == guest
