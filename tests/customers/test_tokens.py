from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.utils import timezone

from customers import api_tokens, audit, limits
from customers.models import AuditEvent, Token

pytestmark = pytest.mark.django_db


def last_line(*command):
    call_command(*command, stdout=(out := StringIO()))
    return out.getvalue().split()[-1]


def test_a_token_is_printed_once_and_stored_as_a_hash():
    secret = last_line("create_token", "--role", "memory")
    assert api_tokens.find(secret).role == "memory"
    assert secret not in str(list(Token.objects.values()))


@pytest.mark.parametrize("field", ["expires_at", "revoked_at"])
def test_an_expired_or_revoked_token_is_refused(api, customer, field):
    client = api(customer)
    assert client.post("/api/v1/sessions", {}).status_code == 201
    Token.objects.update(**{field: timezone.now() - timedelta(seconds=1)})
    assert client.post("/api/v1/sessions", {}).status_code == 401


def test_a_sign_in_by_the_shop_creates_the_customer_is_audited_and_expires(api):
    token = api_tokens.find(api("service").post("/api/v1/customers/林-1/token", {"name": "Lin"}).json()["token"])
    assert (token.customer.external_id, token.customer.name) == ("林-1", "Lin")
    assert token.expires_at > timezone.now()
    assert AuditEvent.objects.get(action="customer.signed_in").customer_number == token.customer_id


def test_an_overlong_customer_id_is_refused_by_name(api):
    response = api("service").post(f"/api/v1/customers/{'x' * 201}/token", {})
    assert response.status_code == 400
    assert "200" in response.json()["customer"][0]


def test_create_staff_gives_a_working_password_and_refuses_a_taken_name():
    password = last_line("create_staff", "ana", "--role", "compliance")
    user = User.objects.get(username="ana", groups__name="compliance")
    assert user.check_password(password)
    with pytest.raises(CommandError, match="already exists"):
        call_command("create_staff", "ana", "--role", "support")


def test_the_audit_log_cannot_be_changed():
    event = audit.record("test")
    for change in (event.save, event.delete, AuditEvent.objects.all().delete, AuditEvent.objects.all().update):
        with pytest.raises(PermissionError):
            change()


def test_a_limit_counts_each_key_apart():
    assert [limits.allow("a", 2, 60) for _ in range(3)] == [True, True, False]
    assert limits.allow("b", 2, 60)
