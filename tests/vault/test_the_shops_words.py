import pytest

from customers.vault import references
from customers.vault.models import VaultEntry
from sessions_app import messages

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
