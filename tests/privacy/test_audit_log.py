import re
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.test import Client
from django.utils.html import strip_tags

from customers import audit
from privacy import erasure
from privacy.audit_wording import ACTIONS

LOG = "/admin/customers/auditevent/"
PASSWORD = "a long enough phrase"


def lines(officer, **query):
    """Oldest first, each as its cells joined by bars."""
    table = officer.get(LOG, query).text.partition('id="result_list"')[2].partition("</table>")[0]
    cells = (re.findall(r"(?s)<t[dh] [^>]*field-(?!at)[^>]*>(.*?)</t[dh]>", row) for row in table.split("<tr"))
    return [" | ".join(strip_tags(cell).strip() or "-" for cell in row) for row in cells if row][::-1]


def test_what_happens_to_a_staff_account_is_told_by_name_and_in_words(staff):
    boss, wen = staff("administrator"), User.objects.create_user("wen", first_name="Wen Li", is_staff=True)
    boss.post(f"/admin/auth/user/{wen.pk}/password/", {"password1": PASSWORD, "password2": PASSWORD})
    roles = {
        "username": "wen",
        "first_name": "Wen Li",
        "is_active": "on",
        "groups": Group.objects.get(name="support").pk,
    }
    boss.post(f"/admin/auth/user/{wen.pk}/change/", roles)
    (own := Client()).post("/admin/login/", {"username": "wen", "password": PASSWORD})
    own.post("/admin/logout/")
    for _ in range(7):
        Client().post("/admin/login/", {"username": "wen", "password": "wrong"})

    told = list(dict.fromkeys(lines(staff("compliance"), q="wen")))
    assert told[:4] == [
        "administrator1 | Set the password of a staff account | - | Wen Li (wen) | -",
        "administrator1 | Changed a staff account | - | Wen Li (wen) | "
        "may sign in: yes; changed: roles; roles: Support",
        "Wen Li (wen) | Signed in to the console | - | - | with two-step sign-in: no",
        "Wen Li (wen) | Signed out of the console | - | - | -",
    ]
    assert told[4:] == [
        "Somebody who was not signed in | Failed to sign in to the console | - | Wen Li (wen) | -",
        "The system | Paused a staff sign-in after too many failures | - | Wen Li (wen) | -",
    ]


def test_a_role_is_audited_with_the_rights_that_it_gains(staff):
    boss = staff("administrator")
    right = Group.objects.get(name="compliance").permissions.get(codename="erase_person")
    boss.post("/admin/auth/group/add/", {"name": "night", "permissions": right.pk})
    assert lines(boss, action="role.saved")[0].endswith("rights given: erase_person; name: night")


def test_a_password_typed_as_a_name_is_not_logged(staff):
    Client().post("/admin/login/", {"username": "hunter22", "password": "x"})
    assert "hunter22" not in staff("compliance").get(LOG).text


def test_a_download_names_the_officer_and_the_customer_until_they_are_erased(person, staff, settle):
    officer = staff("compliance")
    made = officer.post(f"/admin/privacy/person/{person.pk}/export/", {"identity_check": "order"}, follow=True)
    officer.get(made.context["secret"])
    assert lines(officer, q="downloaded")[0].startswith("compliance1 | Downloaded an export | id-quokka Name quokka")
    erasure.begin(person, actor=None)
    settle()
    assert f"Number {person.pk}, no longer on file" in lines(officer, q="downloaded")[0]


def test_every_action_that_the_code_names_has_words():
    folders = ("chat", "config", "customers", "memory", "privacy", "sessions_app", "shop")
    source = "".join(file.read_text() for name in folders for file in Path(settings.BASE_DIR, name).rglob("*.py"))
    named = set(re.findall(r'audit\.record\(\s*"([a-z_.]+)"', source))
    assert named and named - set(ACTIONS) == set()


def test_not_even_an_administrator_can_alter_it(staff):
    event, boss = audit.record("of.an.older.release", customer=7), staff("administrator")
    assert "of.an.older.release" in boss.get(LOG, {"customer_number": 7}).text
    for page in ("add", f"{event.pk}/change", f"{event.pk}/delete"):
        assert boss.post(f"{LOG}{page}/", {"post": "yes", "action": "x"}).status_code == 403
