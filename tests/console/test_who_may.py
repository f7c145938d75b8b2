"""Walks every admin page, action and API route as every role, against who_may.txt."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client, RequestFactory
from django.urls import get_resolver, resolve
from rest_framework.test import APIClient

from shop.models import Order
from tests.console import sample

STAFF = {"s": "support", "v": "supervisor", "c": "compliance", "a": "administrator"}
TOKENS = {"B": "service", "M": "memory", "S": "support", "P": "compliance"}
# Open to anyone, or Django's own helpers, which check the rights of the list that they serve.
NOT_WALKED = {"login", "logout", "leave", "password_change_done", "jsi18n", "autocomplete", "view_on_site", "app_list"}


@dataclass(frozen=True)
class Rule:
    method: str
    address: str
    who: str


def rules_of(kind, *words):
    if kind not in ("list", "action"):
        return [Rule(kind, *words)]
    app, model = words[0].split(".")
    rows, row = f"/admin/{app}/{model}/", f"/admin/{app}/{model}/{{{model}}}/"
    if kind == "action":
        return [Rule("POST", f"{rows}?action={words[1]}&_selected_action={{{model}}}", words[2])]
    see, add, save, delete = words[1:]
    return [
        *(Rule("GET", address, see) for address in (rows, f"{row}change/", f"{row}history/")),
        Rule("GET", f"{rows}add/", add),
        *([] if save == "*" else [Rule("POST", f"{row}change/", save)]),
        Rule("GET", f"{row}delete/", delete),
    ]


TABLES = sorted(Path(__file__).parents[1].glob("*/who_may.txt"))
LINES = [line.split() for line in "\n".join(map(Path.read_text, TABLES)).splitlines()]
RULES = [rule for words in LINES if words and words[0] != "#" for rule in rules_of(*words)]


@pytest.fixture
def rows(db):
    made = sample.make()
    for path in sorted(Path(__file__).parents[1].glob("*/sample_rows.py")):
        made |= import_module(f"tests.{path.parent.name}.sample_rows").make(made)
    return made


@pytest.fixture
def names(rows):
    unclaimed = Order.objects.create(number="unclaimed", status="pending", placed_at=rows["order"].placed_at, total=1)
    extra = {
        "external_id": rows["customer"].external_id,
        "number": rows["order"].number,
        "unclaimed_order": unclaimed.pk,
    }
    return {name: row.pk for name, row in rows.items()} | extra


def is_let_in(client, rule, names):
    address = rule.address.format(**names)
    path, _, form = address.partition("?")
    with transaction.atomic():
        send = getattr(client, rule.method.lower())
        response = send(address) if rule.method == "GET" else send(path, parse_qs(form))
        transaction.set_rollback(True)
    assert response.status_code != 404 and response.status_code < 500, (rule, response.status_code)
    if response.get("Content-Type", "").startswith("text/html"):
        assert b"<i id=injected>" not in response.content, f"unescaped markup in {rule}"
    if response.status_code in (401, 403, 405) or "/admin/login/" in response.get("Location", ""):
        return False
    # Django ignores an action that it does not offer to this user, where it might have refused it.
    actions = parse_qs(form).get("action", [])
    return all(name in resolve(path).func.model_admin.get_actions(response.wsgi_request) for name in actions)


def mistakes(client, letter, rules, names):
    return [
        f"{rule.method} {rule.address} should be {'open' if letter in rule.who else 'closed'}"
        for rule in rules
        if is_let_in(client, rule, names) != (letter in rule.who)
    ]


@pytest.mark.parametrize(
    "letter", ["a", "c", *(pytest.param(each, marks=pytest.mark.either_stack) for each in ("s", "v", "n", "stranger"))]
)
def test_the_admin(staff, names, letter):
    client = staff(STAFF[letter]) if letter in STAFF else Client()
    if letter == "n":
        client.force_login(
            User.objects.create(username="n", is_staff=True), "django.contrib.auth.backends.ModelBackend"
        )
    assert mistakes(client, letter, [rule for rule in RULES if rule.address.startswith("/admin/")], names) == []


@pytest.mark.parametrize("letter", [*TOKENS, "C", "stranger"])
def test_the_api(api, rows, names, letter):
    client = APIClient() if letter == "stranger" else api(TOKENS.get(letter, rows["customer"]))
    assert mistakes(client, letter, [rule for rule in RULES if rule.address.startswith("/api/")], names) == []


@pytest.mark.parametrize("letter", STAFF)
def test_the_menu_offers_exactly_the_lists_that_a_role_may_see(staff, letter):
    sections = staff(STAFF[letter]).get("/admin/").context["sections"]
    offered = {link.key for section in sections for link in section.links} - {"dashboard", "inbox", "questions"}
    assert offered == {words[1] for words in LINES if words[:1] == ["list"] and letter in words[2]}
    assert "More" not in [section.title for section in sections], "give the new list a place in navigation.LAYOUT"


def routes(patterns, prefix=""):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern


def test_every_route_has_a_line(names):
    walked = {(resolve(rule.address.format(**names).partition("?")[0]).route, rule.method) for rule in RULES}
    missing = []
    for route, pattern in routes(get_resolver().url_patterns):
        if route.startswith("admin/") and pattern.name and pattern.name not in NOT_WALKED:
            missing += [] if {(route, "GET"), (route, "POST")} & walked else [route]
        elif route.startswith("api/") and route != "api/v1/schema":
            methods = [m.upper() for m in ("get", "post", "put", "patch", "delete") if hasattr(pattern.callback.cls, m)]
            missing += [f"{method} {route}" for method in methods if (route, method) not in walked]
    assert missing == []


def test_every_action_has_a_line(db):
    request = RequestFactory().get("/")
    request.user = User(is_superuser=True, is_active=True)
    offered = {
        (model._meta.label_lower, name)
        for model, model_admin in admin.site._registry.items()
        for name in model_admin.get_actions(request)
    }
    assert offered == {tuple(words[1:3]) for words in LINES if words[:1] == ["action"]}
