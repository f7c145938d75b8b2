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


def act(admin, action, user):
    return admin.post("/admin/auth/user/", {"action": action, "_selected_action": user.pk}, follow=True).text


def test_an_administrator_sees_who_is_locked_out_and_unlocks_them(user, staff):
    admin, device = staff("administrator"), TOTPDevice.objects.create(user=user)
    for _ in range(5):
        sign_in(user, code="000000")
    TOTPDevice.objects.update(throttling_failure_count=10)
    assert "Locked out" in admin.get("/admin/auth/user/").text
    assert "Locked out" not in act(admin, "unlock", user)
    assert is_in(sign_in(user, code=totp(device.bin_key)))


def test_unlocking_does_not_claim_that_an_inactive_account_can_sign_in(user, staff):
    User.objects.filter(pk=user.pk).update(is_active=False)
    said = act(staff("administrator"), "unlock", user)
    assert "still cannot sign in" in said and "can sign in again" not in said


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


def test_removing_a_lost_authenticator_ends_sessions_and_any_pause(user, staff):
    on_the_lost_phone = sign_in(user, code=totp(TOTPDevice.objects.create(user=user).bin_key))
    for _ in range(5):
        sign_in(user, code="000000")
    admin = staff("administrator")
    act(admin, "remove_authenticator", user)
    assert [is_in(client) for client in (on_the_lost_phone, sign_in(user), admin)] == [False, True, True]


def enrol(client):
    """Returns the recovery codes."""
    key = base64.b32decode(client.get("/admin/authenticator/").context["secret"])
    return client.post("/admin/authenticator/", {"code": totp(key)}, follow=True).context["recovery_codes"].split()


def test_turning_it_on_ends_other_sessions_and_gives_recovery_codes_that_work_once(user):
    elsewhere, client = sign_in(user), sign_in(user)
    code = enrol(client)[0]
    assert [is_in(elsewhere), is_in(client)] == [False, True]
    assert code not in client.get("/admin/authenticator/?made").text
    assert [is_in(sign_in(user, code=code.upper())) for _ in range(2)] == [True, False]


def test_recovery_codes_move_a_required_authenticator_to_another_phone(user, settings):
    settings.STAFF_TOTP_REQUIRED = True
    codes, lost = enrol(sign_in(user)), TOTPDevice.objects.get()
    client = sign_in(user, code=codes[0])
    client.post("/admin/authenticator/", {"code": codes[1], "change": "move"})
    assert not is_in(sign_in(user))
    renewed = enrol(client)
    assert is_in(client) and TOTPDevice.objects.get() != lost
    assert [is_in(sign_in(user, code=code)) for code in (codes[2], renewed[0])] == [False, True]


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
