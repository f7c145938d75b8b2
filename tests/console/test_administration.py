import re
import uuid
from datetime import timedelta

from django.contrib.auth.models import Group, User
from django.utils import timezone

from customers import api_tokens
from customers.models import AuditEvent, Token
from jobs.models import Job
from sessions_app import lifecycle


def test_a_token_is_shown_once_and_can_be_revoked(staff):
    admin = staff("administrator")
    response = admin.post("/admin/customers/token/add/", {"label": "Warehouse", "role": "service"}, follow=True)
    secret = response.context["secret"]
    assert "no-store" in response["Cache-Control"]
    token = api_tokens.find(secret)
    assert (token.role, token.label) == ("service", "Warehouse")
    for path in ("", f"{token.pk}/change/"):
        shown = admin.get(f"/admin/customers/token/{path}").text
        assert secret not in shown and token.digest not in shown
    admin.post("/admin/customers/token/", {"action": "revoke", "_selected_action": token.pk})
    assert api_tokens.find(secret) is None
    assert [event.action for event in AuditEvent.objects.order_by("pk")][1:] == ["token.created", "token.revoked"]


def test_reloading_or_sending_the_form_again_makes_no_second_token(staff):
    admin, page = staff("administrator"), "/admin/customers/token/add/"
    form = {"label": "Warehouse", "role": "service", "mark": admin.get(page).context["form"]["mark"].value()}
    shown = admin.post(page, form).url
    secret = admin.get(shown).context["secret"]
    for again in (admin.get(shown), admin.post(page, form, follow=True)):
        assert "is not shown again" in again.text
    assert list(Token.objects.all()) == [api_tokens.find(secret)]


def test_a_customers_token_cannot_be_made_by_hand(staff):
    response = staff("administrator").post("/admin/customers/token/add/", {"label": "x", "role": "customer"})
    assert "role" in response.context["form"].errors
    assert not Token.objects.exists()


def test_a_new_account_can_sign_in_with_its_role_and_no_more(staff, client):
    secret = "a long enough phrase"
    fields = {"username": "wen", "password1": secret, "password2": secret, "is_superuser": "on"}
    staff("administrator").post("/admin/auth/user/add/", fields | {"groups": Group.objects.get(name="support").pk})
    client.post("/admin/login/", {"username": "wen", "password": secret})
    assert client.get("/admin/inbox/").status_code == 200
    assert client.get("/admin/auth/user/").status_code == 403
    assert AuditEvent.objects.get(action="staff.created").details == {"roles": ["support"]}


def test_administrators_cannot_lock_themselves_out(staff):
    admin = staff("administrator")
    assert admin.post(f"/admin/auth/user/{admin.user.pk}/change/", {"username": "renamed"}).status_code == 302
    assert User.objects.get(username="renamed").has_perm("auth.change_user")


def test_ready_made_roles_are_read_only_and_a_shops_own_are_not(staff):
    admin = staff("administrator")
    for group, status in [(Group.objects.get(name="support"), 403), (Group.objects.create(name="night"), 302)]:
        assert admin.post(f"/admin/auth/group/{group.pk}/change/", {"name": "other"}).status_code == status


def test_a_parked_job_is_counted_and_can_be_retried(staff):
    job = Job.objects.create(kind="k", ref="1", request=uuid.uuid4(), due_at=timezone.now(), parked=True, attempts=6)
    admin = staff("administrator")
    assert admin.get("/admin/pulse/").json()["counts"]["jobs.job"] == 1
    admin.post("/admin/jobs/job/", {"action": "retry", "_selected_action": job.pk})
    assert Job.objects.claimable().get().attempts == 0


def test_statuses_without_a_colour_are_translated_too(staff, session):
    """The theme shows the bare code of a status that is missing from a column's `label`."""
    lifecycle.close_session(session)
    api_tokens.issue("service")
    api_tokens.revoke(Token.objects.all())
    Job.objects.create(kind="k", ref="1", request=uuid.uuid4(), due_at=timezone.now() + timedelta(days=1))
    admin = staff("administrator")
    for path in ("sessions_app/session", "customers/token", "jobs/job"):
        shown = admin.get(f"/admin/{path}/", headers={"Accept-Language": "zh-CN"}).text
        badges = re.findall(r'class="rg-badge[^>]*>([^<]*)', shown)
        assert badges and not any(badge.isascii() for badge in badges), path
