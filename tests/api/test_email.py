"""E-mail to a customer who has left, against a real SMTP server."""

import json
import os
import subprocess
import sys
from datetime import timedelta
from email.utils import parseaddr

import jwt
import pytest
from django.db import connection
from django.utils import timezone

from customers import emails, identity
from jobs.models import Job
from sessions_app import email_addresses, lifecycle, mail, unread
from sessions_app.models import EmailAddress, OutgoingEmail
from tests import mail_server
from tests.live import SHOP_SECRET
from tests.mail_server import links

ADDRESS = "mia@example.org"
PORTAL = "https://support.example"


@pytest.fixture
def mailbox(settings):
    settings.PUBLIC_URL = PORTAL
    with mail_server.serving() as box:
        mail_server.use(settings, box)
        yield box


@pytest.fixture
def later(settle):
    def run(**options):
        Job.objects.update(due_at=timezone.now())
        settle(**options)

    return run


@pytest.fixture
def known(mailbox, chat):
    emails.given_at_sign_in(chat.customer, ADDRESS)
    return chat


def follow(client, link):
    return client.post(link.removeprefix(PORTAL))


def test_replies_that_stay_unread_share_one_email_with_nothing_of_the_chat(known, mailbox, staff_says, settle, later):
    for text in ("About your walnut desk", "It ships on Friday"):
        staff_says(known.session_id, text, name="Ana")
    settle()
    assert mailbox.received == []
    later()
    (email,) = mailbox.received
    assert (email["To"], email["Subject"]) == (ADDRESS, "Regulars has replied to you")
    assert parseaddr(email["From"]) == ("Regulars", "no-reply@support.example")
    assert links(email)[0] == f"{PORTAL}/#support-chat"
    assert not any(word in email.get_content() for word in ("walnut", "Friday", "Ana", "rg_", known.session_id))
    unread.mail_later(known.customer.pk)
    later()
    assert len(mailbox.received) == 1
    assert not OutgoingEmail.objects.exists()


def test_a_reply_that_was_seen_in_time_sends_none(known, mailbox, staff_says, later):
    staff_says(known.session_id)
    known.client.get(f"/api/v1/sessions/{known.session_id}/messages")
    later()
    assert mailbox.received == []


def test_it_is_in_the_chats_language_and_leads_back_to_the_widget(known, mailbox, settings, staff_says, later):
    settings.WIDGET_ORIGINS = ["https://shop.example/"]
    assert known.client.post("/api/v1/sessions", {"site": "https://other.example"}).status_code == 400
    opened = known.client.post("/api/v1/sessions", {"language": "zh", "site": "https://shop.example"}).json()
    for page in ("", "https://shop.example/help"):
        settings.SHOP_CHAT_URL = page
        staff_says(opened["id"])
        later()
    assert [links(email)[0] for email in mailbox.received] == [
        "https://shop.example/#support-chat",
        "https://shop.example/help#support-chat",
    ]
    assert "回复" in mailbox.received[0]["Subject"]


def test_its_link_turns_such_emails_off_but_not_when_a_scanner_opens_it(known, mailbox, client, staff_says, later):
    for open_link in (client.get, client.post):
        staff_says(known.session_id)
        later()
        link = mailbox.received[-1]["List-Unsubscribe"].strip(" <>")
        assert link in links(mailbox.received[-1])
        assert open_link(link.removeprefix(PORTAL)).status_code == 200
    emails.given_at_sign_in(known.customer, "new@example.org")
    staff_says(known.session_id)
    later()
    assert len(mailbox.received) == 2
    assert follow(client, link.partition("?")[0] + "x").status_code == 410


def test_an_address_that_was_left_gets_nothing_until_it_is_confirmed(mailbox, api, client, staff_says, later):
    session = lifecycle.open_session(guest := identity.new_guest())
    for address in ("typo@example.org", ADDRESS):
        api(guest).patch("/portal/me", {"email": address})
    staff_says(session.pk)
    later()
    (mistyped,), (request,) = mailbox.to("typo@example.org"), mailbox.to(ADDRESS)
    assert follow(client, links(mistyped)[0]).status_code == 410
    assert [follow(client, links(request)[0]).status_code for _ in range(2)] == [200, 200]
    later()
    assert [email["Subject"] for email in mailbox.to(ADDRESS)][1:] == ["Regulars has replied to you"]


@pytest.mark.parametrize("address", ["mia", "a@example.org\nBcc: b@example.org", "a@example.org, b@example.org"])
def test_what_is_not_one_address_is_refused(mailbox, chat, address):
    response = chat.client.patch("/portal/me", {"email": address})
    assert (response.status_code, list(response.json())) == (400, ["email"])


def test_nobody_can_flood_an_address_with_confirmations(mailbox, api, later):
    codes = [api(identity.new_guest()).patch("/portal/me", {"email": ADDRESS}).status_code for _ in range(6)]
    later()
    assert (codes, len(mailbox.received)) == ([200] * 5 + [429], 5)


def test_the_shop_gives_an_address_with_an_order_a_token_or_its_jwt(mailbox, customer, api, client, settings):
    settings.SHOP_JWT_SECRET, shop = SHOP_SECRET, api("service")
    order = {"id": "1", "status": "pending", "placed_at": timezone.now(), "currency": "GBP", "total": "1", "items": []}
    shop.post("/api/v1/orders", [order | {"customer_id": customer.external_id, "email": "order@example.org"}])
    assert email_addresses.of(customer).address == "order@example.org"
    shop.post(f"/api/v1/customers/{customer.external_id}/token", {"email": "token@example.org"})
    assert email_addresses.of(customer).address == "token@example.org"
    claims = {
        "sub": customer.external_id,
        "email": ADDRESS,
        "aud": "regulars",
        "exp": timezone.now() + timedelta(minutes=5),
    }
    client.post("/portal/shop-sign-in", {"jwt": jwt.encode(claims, SHOP_SECRET)}, "application/json")
    assert email_addresses.of(customer).address == ADDRESS


def test_a_sign_in_outranks_orders_and_a_newer_order_an_older_one(mailbox, customer):
    def after_orders(*orders):
        emails.given_with_orders((customer.pk, text, timezone.now() - timedelta(days)) for text, days in orders)
        return email_addresses.of(customer).address

    assert after_orders(("b@example.org", 5), ("a@example.org", 9), ("m***@example.org", 1)) == "b@example.org"
    assert after_orders(("a@example.org", 9)) == "b@example.org"
    assert after_orders(("c@example.org", 2)) == "c@example.org"
    emails.given_at_sign_in(customer, ADDRESS)
    assert after_orders(("d@example.org", 0)) == ADDRESS


def test_an_address_left_in_a_chat_gets_notices_but_no_sign_in_links(known, mailbox, client, later):
    known.client.patch("/portal/me", {"email": "other@example.org"})
    later()
    follow(client, links(mailbox.received[0])[0])
    assert email_addresses.of(known.customer).address == "other@example.org"
    assert email_addresses.for_sign_in(known.customer) == ADDRESS


@pytest.mark.parametrize(("refusal", "arrive"), [("451 try later", 1), ("550 no such user", 0)])
def test_a_passing_refusal_is_retried_and_a_lasting_one_dropped(mailbox, customer, later, refusal, arrive):
    mail.send(customer, ADDRESS, "Hello", "text")
    mailbox.refusal = refusal
    later(failures=True)
    mailbox.refusal = None
    later(failures=True)
    assert len(mailbox.received) == arrive
    assert not OutgoingEmail.objects.exists() and not Job.objects.exists()


def test_addresses_are_encrypted_exported_and_erased_with_what_waits(known, mailbox, api, later):
    mail.send(known.customer, ADDRESS, "Hello", "a link that signs in")
    with connection.cursor() as cursor:
        for table in ("sessions_app_emailaddress", "sessions_app_outgoingemail"):
            cursor.execute(f"SELECT * FROM {table}")
            (stored,) = map(str, cursor.fetchall())
            assert ADDRESS not in stored and "signs in" not in stored
    path = f"/api/v1/customers/{known.customer.external_id}"
    exported = json.dumps(known.client.get(f"{path}/export").json())
    assert ADDRESS in exported and "signs in" not in exported
    api("compliance").delete(path)
    later()
    assert not (mailbox.received or EmailAddress.objects.exists() or OutgoingEmail.objects.exists())


def test_with_no_mail_server_nothing_is_kept_or_queued(chat, staff_says):
    emails.given_at_sign_in(chat.customer, ADDRESS)
    mail.send(chat.customer, ADDRESS, "Hello", "text")
    assert staff_says(chat.session_id).status_code == 201
    assert chat.client.patch("/portal/me", {"email": ADDRESS}).status_code == 400
    assert not (EmailAddress.objects.exists() or Job.objects.filter(kind__contains="mail").exists())


def test_the_check_names_the_cause(settings):
    with mail_server.serving(auth_require_tls=False) as box:
        mail_server.use(settings, box)
        assert mail.check().startswith(f"127.0.0.1:{box.port}")
        settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "shop", "wrong"
        with pytest.raises(mail.Unreachable, match="refused the user or the password"):
            mail.check()
    with pytest.raises(mail.Unreachable, match="Connection refused"):
        mail.check()


@pytest.mark.parametrize(
    ("url", "read"),
    [
        ("smtp+tls://me%40shop.example:a%2Fb@mail.example:587", "me@shop.example a/b 587 True False"),
        ("smtps://me:b@mail.example:465", "me b 465 False True"),
        ("mail.example:25", "EMAIL_URL must look like"),
        ("smtp://me:a/b@mail.example", "EMAIL_URL must look like"),
    ],
)
def test_how_email_url_is_read(url, read):
    names = "EMAIL_HOST_USER, EMAIL_HOST_PASSWORD, EMAIL_PORT, EMAIL_USE_TLS, EMAIL_USE_SSL"
    command = [sys.executable, "-c", f"from config.settings import *; print({names})"]
    done = subprocess.run(command, env=os.environ | {"EMAIL_URL": url}, capture_output=True, text=True)
    assert read in done.stdout + done.stderr
