import pytest
from django.utils import timezone

from chat.console import people
from customers.vault import references
from customers.vault.models import VaultEntry
from sessions_app import messages
from shop import contacts
from shop.models import Order

SECRETS = [
    ("您的取件码是 483920", "483920"),
    ("Your temporary password is Tr0ub4dor&3", "Tr0ub4dor"),
    ("Your return label is 4111111111111111", "4111111111111111"),
]


@pytest.mark.parametrize("role", ["staff", "assistant"])
@pytest.mark.parametrize(("text", "secret"), SECRETS)
def test_the_customer_gets_them_whole_and_nobody_else_does(session, role, text, secret):
    stored = messages.append(session, role, text).text
    assert references.restore(session.customer, stored) == text
    assert secret not in stored + references.preview(session.customer, stored)


@pytest.mark.parametrize(("text", "secret"), SECRETS)
def test_the_same_from_a_customer_is_not_kept(session, text, secret):
    assert secret not in messages.append(session, "customer", text).text
    assert not VaultEntry.objects.exists()


def test_passwords_that_differ_only_in_case_or_punctuation_stay_apart(session):
    texts = [f"Your password is {password}" for password in ("abc123", "ABC123", "abc-123")]
    stored = [messages.append(session, "staff", text).text for text in texts]
    assert references.restore_many(session.customer, stored) == texts


def test_the_shops_own_contact_details_are_shown_to_staff_and_find_nobody(session):
    text = "Call us on 0571-88881234, or return it to 5 Depot Road, Leeds LS1 4BR"
    stored = messages.append(session, "staff", text).text
    assert "88881234" not in stored
    assert references.preview(session.customer, stored) == text
    assert not people.find("0571-88881234") and not people.find("1234")


def test_a_customers_details_stay_hidden_and_theirs_whoever_types_them_first(session):
    contact = {"address": "12 Oak Street, Denver, CO 80202", "email_index": contacts.email_index("lin@example.com")}
    Order.objects.create(number="1", customer=session.customer, placed_at=timezone.now(), total=1, **contact)
    messages.append(session, "customer", "13800001111")
    stored = messages.append(session, "staff", "13800001111, 13900002222, lin@example.com, 12 Oak Street?").text
    assert references.preview(session.customer, stored) == "138****1111, 13900002222, l****@example.com, ****?"
    messages.append(session, "customer", "yes, 13900002222 is mine too")
    assert "139****2222" in references.preview(session.customer, stored)
    assert list(people.find("13900002222")) == [session.customer]
