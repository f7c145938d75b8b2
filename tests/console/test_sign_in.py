import base64

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

PASSWORD = "a long enough phrase"


@pytest.fixture
def user(staff):
    account = staff("support").user
    account.set_password(PASSWORD)
    account.save()
    return account


def sign_in(user, password=PASSWORD, address="127.0.0.1", **fields):
    client = Client(REMOTE_ADDR=address)
    client.response = client.post("/admin/login/", {"username": user.username, "password": password, **fields})
    return client


def is_in(client):
    return client.get("/admin/").status_code == 200


def test_five_failures_pause_that_name_at_that_address_only(user):
    for _ in range(5):
        sign_in(user, "wrong")
    paused = sign_in(user)
    assert paused.response.status_code == 429
    assert "Try again in 15 minutes" in paused.response.text
    assert not is_in(paused)
    assert is_in(sign_in(user, address="127.0.0.2"))


def test_an_administrator_can_unlock_a_name(user, staff):
    for _ in range(5):
        sign_in(user, "wrong")
    staff("administrator").post("/admin/auth/user/", {"action": "unlock", "_selected_action": user.pk})
    assert is_in(sign_in(user))


def test_enrolment_shows_a_key_and_needs_a_code_made_from_it(user, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 0
    client = sign_in(user)
    shown = client.get("/admin/authenticator/").context
    assert shown["qr_code"].startswith("data:image/svg+xml")
    code = totp(base64.b32decode(shown["secret"]))
    client.post("/admin/authenticator/", {"code": "abc"})
    assert is_in(sign_in(user))
    client.post("/admin/authenticator/", {"code": f"{code // 1000:03} {code % 1000:03}"})
    assert not is_in(sign_in(user))
    assert shown["secret"] not in client.get("/admin/authenticator/").text


def test_a_code_signs_in_once(user):
    code = totp(TOTPDevice.objects.create(user=user).bin_key)
    assert not is_in(sign_in(user, "wrong", code=code))
    assert is_in(sign_in(user, code=code))
    assert not is_in(sign_in(user, code=code))


def test_wrong_codes_count_as_failed_sign_ins(user):
    TOTPDevice.objects.create(user=user)
    assert [sign_in(user, code="abc").response.status_code for _ in range(5)] == [200, 200, 200, 200, 429]


def test_when_required_nothing_opens_until_enrolment(user, settings):
    settings.STAFF_TOTP_REQUIRED = True
    client = sign_in(user)
    for path in ("/admin/", "/admin/inbox/", "/admin/shop/order/"):
        assert client.get(path, follow=True).redirect_chain[-1][0] == "/admin/authenticator/"
    client.post("/admin/authenticator/", {"code": totp(TOTPDevice.objects.get().bin_key)})
    assert is_in(client)


def test_when_required_a_session_opened_without_a_code_must_sign_in_again(user, settings):
    earlier = sign_in(user)
    TOTPDevice.objects.create(user=user)
    settings.STAFF_TOTP_REQUIRED = True
    assert earlier.get("/admin/", follow=True).redirect_chain == [("/admin/login/?next=/admin/", 302)]


@pytest.mark.parametrize("required", [False, True])
def test_it_can_be_turned_off_with_a_code_unless_required(user, settings, required):
    client, device = sign_in(user), TOTPDevice.objects.create(user=user)
    settings.STAFF_TOTP_REQUIRED = required
    client.post("/admin/authenticator/", {"code": totp(device.bin_key)})
    assert TOTPDevice.objects.exists() == required


def test_an_administrator_can_remove_a_lost_authenticator(user, staff):
    TOTPDevice.objects.create(user=user)
    staff("administrator").post("/admin/auth/user/", {"action": "remove_authenticator", "_selected_action": user.pk})
    assert is_in(sign_in(user))


def test_an_inactive_account_is_out_at_once(user):
    client = sign_in(user)
    User.objects.update(is_active=False)
    assert not is_in(client)


def test_behind_a_proxy_each_forwarded_address_has_its_own_count(server):
    def attempt(forwarded):
        token = "a" * 32
        form = {"username": "nobody", "password": "wrong", "csrfmiddlewaretoken": token}
        headers = {"X-Forwarded-For": forwarded, "Cookie": f"csrftoken={token}"}
        return server.http.post("/admin/login/", data=form, headers=headers).status_code

    # The proxy appends the true address; what the client itself put before it is not believed.
    assert [attempt(f"198.51.100.{n}, 203.0.113.7") for n in range(5)] == [200, 200, 200, 200, 429]
    assert attempt("203.0.113.8") == 200
