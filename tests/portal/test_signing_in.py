import re
import time
from functools import partial

import jwt
import pytest
from rest_framework.test import APIClient

from chat.portal import password_links, signing_in
from chat.portal.models import Account
from customers import api_tokens
from customers.models import Customer
from sessions_app.models import OutgoingEmail

SECRET = "a-secret-that-the-shop-shares-with-us"
PASSWORD = "plum rain 1984"
pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _shop_secret(settings):
    settings.SHOP_JWT_SECRET = SECRET


def signed(secret=SECRET, algorithm="HS256", **claims):
    claims = {"sub": "c-42", "aud": "regulars", "exp": time.time() + 60} | claims
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, secret, algorithm)


def enter(door, **body):
    return APIClient().post(f"/portal/{door}", body)


def who(response):
    return api_tokens.find(response.json()["token"]).customer


def test_the_shops_jwt_signs_a_customer_in():
    customer = who(enter("shop-sign-in", jwt=signed(name="Mia")))
    assert (customer.external_id, customer.name) == ("c-42", "Mia")


@pytest.mark.parametrize(
    "fault",
    [
        {"secret": "another-secret-of-more-than-32-characters"},
        {"secret": None, "algorithm": "none"},
        {"exp": 1},
        {"exp": None},
        {"exp": 99_999_999_999},
        {"aud": "another-service"},
        {"sub": None},
        {"sub": "a\0b"},
    ],
    ids=str,
)
def test_a_forged_expired_or_long_lived_jwt_is_refused(fault):
    assert enter("shop-sign-in", jwt=signed(**fault)).status_code == 400
    assert not Customer.objects.exists()


def test_a_page_view_with_the_widget_closed_stores_nothing_and_its_voucher_signs_in_later():
    voucher = enter("shop-voucher", jwt=signed()).json()["voucher"]
    assert not Customer.objects.exists()
    assert enter("shop-voucher", jwt=voucher).status_code == 400
    assert who(enter("shop-sign-in", jwt=voucher)).external_id == "c-42"


def test_a_guests_token_outlasts_a_wait_for_staff(settings):
    token = api_tokens.find(enter("guest").json()["token"])
    assert (token.expires_at - token.created_at).total_seconds() > settings.HANDOFF_IDLE_HOURS * 3600


def test_without_a_secret_no_jwt_is_taken(settings):
    settings.SHOP_JWT_SECRET = ""
    assert "SHOP_JWT_SECRET" in enter("shop-sign-in", jwt=signed()).json()["detail"]


def test_signing_in_carries_the_guests_chat_and_memories_over(make_chat, api, settle):
    entered = enter("guest")
    chat = make_chat(who(entered))
    chat.say("I live in Porto and my number is +44 7911 123456")
    settle()
    customer = who(enter("shop-sign-in", jwt=signed(), guest_token=entered.json()["token"]))
    settle()
    said = api(customer).get(f"/api/v1/sessions/{chat.session_id}/messages").json()["results"]
    assert "+44 7911 123456" in said[0]["text"]
    assert "Porto" in str(api(customer).get("/api/v1/customers/c-42/memories").json())
    assert api_tokens.find(entered.json()["token"]) is None


def test_somebody_with_an_account_is_never_merged_into_the_next_person():
    first = enter("register", login="mia", password=PASSWORD)
    enter("shop-sign-in", jwt=signed(), guest_token=first.json()["token"])
    assert Customer.objects.count() == 2


def test_an_account_keeps_the_guests_chat_but_gains_no_orders():
    entered = enter("guest")
    guest = who(entered)
    enter("register", login="Mia@example.com", password=PASSWORD, guest_token=entered.json()["token"])
    returned = who(enter("sign-in", login="mia@example.com ", password=PASSWORD))
    assert (returned.pk, returned.is_guest) == (guest.pk, True)


def test_a_weak_password_or_a_taken_name_is_explained():
    assert "too short" in enter("register", login="mia", password="abc").json()["detail"]
    enter("register", login="mia", password=PASSWORD)
    assert "taken" in enter("register", login="MIA", password=PASSWORD).json()["detail"]
    assert Customer.objects.count() == 1


def test_guessing_a_password_is_throttled():
    enter("register", login="mia", password=PASSWORD)
    assert {enter("sign-in", login="mia", password="guess").status_code for _ in range(10)} == {400}
    assert "Too many" in enter("sign-in", login="mia", password=PASSWORD).json()["detail"]


def test_an_invitation_ties_an_account_to_the_shops_customer_once(api):
    code = api("service").post("/api/v1/customers/c-42/invitation").json()["url"].partition("=")[2]
    assert who(enter("register", login="mia", password=PASSWORD, invitation=code)).external_id == "c-42"
    assert "has been used" in enter("register", login="eve", password=PASSWORD, invitation=code).json()["detail"]


def test_deleting_an_account_signs_it_out_and_revives_no_invitation(api, staff):
    code = api("service").post("/api/v1/customers/c-42/invitation").json()["url"].partition("=")[2]
    token = enter("register", login="mia", password=PASSWORD, invitation=code).json()["token"]
    chosen = {"action": "delete_selected", "_selected_action": Account.objects.get().pk, "post": "yes"}
    staff("administrator").post("/admin/portal/account/", chosen)
    assert api_tokens.find(token) is None
    assert "has been used" in enter("register", login="eve", password=PASSWORD, invitation=code).json()["detail"]
    code = api("service").post("/api/v1/customers/c-42/invitation").json()["url"].partition("=")[2]
    assert enter("register", login="mia", password=PASSWORD, invitation=code).status_code == 200


@pytest.fixture
def outbox(settings):
    """What waits for the mail server."""
    settings.EMAIL_URL = "smtp://127.0.0.1:1"
    return lambda: list(OutgoingEmail.objects.order_by("created_at"))


def test_an_invitation_is_mailed_to_the_address_that_the_shop_gave(api, outbox):
    invite = partial(api("service").post, "/api/v1/customers/c-42/invitation")
    assert not invite().json()["mailed"]
    enter("shop-sign-in", jwt=enter("shop-voucher", jwt=signed(email="mia@example.com")).json()["voucher"])
    assert not invite({"send": False}).json()["mailed"]
    url = invite().json()["url"]
    assert [(email.to, url in email.body) for email in outbox()] == [("mia@example.com", True)]


def test_a_forgotten_password_is_reset_once_by_mail_even_after_a_lockout(outbox, rf):
    stolen = enter("register", login="Mia@example.com", password=PASSWORD).json()["token"]
    for _ in range(11):
        enter("sign-in", login="mia@example.com", password="guess")
    for login in ("nobody@example.com", "ＭＩＡ@example.com"):
        password_links.request_reset(rf.post("/"), login)
    (email,) = outbox()
    code = re.search(r"#reset=(\S+)", email.body)[1]
    assert email.to == "mia@example.com"
    assert enter("register", login="eve", password=PASSWORD, invitation=code).status_code == 400

    signing_in.reset_password(code, "quince snow 2001")
    assert api_tokens.find(stolen) is None
    assert enter("sign-in", login="mia@example.com", password="quince snow 2001").status_code == 200
    with pytest.raises(signing_in.Refused, match="has been used"):
        signing_in.reset_password(code, PASSWORD)


@pytest.mark.parametrize(
    ("login", "given", "name"),
    [("mia@example.com", "Mia Wong", "Mia Wong"), ("mia@example.com", "", "mia"), ("lin13800001111@qq.com", "", "lin")],
)
def test_a_self_made_account_has_a_name_that_gives_no_contact_away(login, given, name):
    assert signing_in.register(login, PASSWORD, customer=None, name=given).name == name


def test_an_administrator_makes_an_invitation_in_the_admin(staff, customer):
    page = staff("administrator").post("/admin/portal/account/add/", {"customer": customer.external_id}, follow=True)
    assert "#invitation=" in page.text
    assert staff("support").get("/admin/portal/account/add/").status_code == 403


def test_guests_and_accounts_can_be_turned_off(settings):
    settings.PORTAL_GUESTS = settings.PORTAL_ACCOUNTS = False
    assert enter("guest").status_code == 403
    assert enter("register", login="mia", password=PASSWORD).status_code == 404


def test_without_the_demo_there_is_no_demo_sign_in(client):
    assert client.get("/demo/jwt/demo-emma").status_code == client.get("/demo/").status_code == 404
    assert "demo-emma" not in client.get("/").text


def test_only_allowed_sites_may_frame_the_chat(client, settings):
    settings.WIDGET_ORIGINS = ["https://shop.example"]
    assert client.get("/embed")["Content-Security-Policy"].endswith("frame-ancestors 'self' https://shop.example")
    assert client.get("/")["Content-Security-Policy"].endswith("frame-ancestors 'none'")
    assert len(client.get("/widget.js").content) < 15_000
