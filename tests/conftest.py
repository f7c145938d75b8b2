import os
import shutil
import uuid
from itertools import count

import pytest
from django.contrib.auth.models import Group, User
from django.core.cache import caches
from django.test import Client
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright
from rest_framework.test import APIClient

from customers import api_tokens, identity
from customers.models import Customer, Role
from jobs.models import Job
from jobs.queue import run_here
from language import embeddings
from sessions_app import lifecycle
from tests.live import Server
from tests.scripted_llm import endpoint  # noqa: F401

# Tests about one stack bring their own server, so each is collected by that stack's run alone.
collect_ignore_glob = ["*_embedded.py" if os.environ.get("THROWAWAY_DATABASE_URL") else "*_on_services.py"]
STACK_FIXTURES = {"db", "transactional_db", "live_server", "server", "start_server"}
SLOW_FIXTURES = {"start_server", "browser", "site", "embedded", "idle"}

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


def uses_a_stack(item):
    return (
        bool(STACK_FIXTURES & set(item.fixturenames))
        or item.get_closest_marker("django_db")
        or "_on_services" in item.path.name
    )


def pytest_collection_modifyitems(items):
    """Each run takes the tests that bear on its stack. Slow files go first, so that workers finish together."""
    if os.environ.get("THROWAWAY_DATABASE_URL"):
        items[:] = [item for item in items if uses_a_stack(item) and not item.get_closest_marker("either_stack")]
    else:
        items[:] = [item for item in items if not item.get_closest_marker("postgresql")]
    slow = {item.path for item in items if SLOW_FIXTURES & set(item.fixturenames)}
    items.sort(key=lambda item: item.path not in slow)


@pytest.fixture(scope="session", autouse=True)
def _embedding_model():
    assert embeddings.prepare(), "the tests use the real embedding model"


@pytest.fixture(autouse=True)
def _clean_slate(settings, tmp_path):
    settings.ERASURE_LEDGER = str(tmp_path / "ledger")
    for cache in caches.all():
        cache.clear()


@pytest.fixture
def make_customer(db):
    def make(external_id=None, **fields):
        customer = identity.enrol(external_id or f"c{uuid.uuid4().hex[:10]}")
        Customer.objects.filter(pk=customer.pk).update(**fields)
        customer.refresh_from_db()
        return customer

    return make


@pytest.fixture
def customer(make_customer):
    return make_customer()


@pytest.fixture
def session(customer):
    return lifecycle.open_session(customer)


@pytest.fixture
def api(db):
    """api("service") or api(customer): a JSON client with such a token."""

    def client(who):
        secret = api_tokens.issue(Role.CUSTOMER, customer=who) if isinstance(who, Customer) else api_tokens.issue(who)
        return APIClient(headers={"Authorization": f"Bearer {secret}"})

    return client


@pytest.fixture
def staff(db):
    """staff("support"): a client signed in to the admin with that role; the account is its `.user`."""
    numbers = count(1)

    def client(role):
        signed_in = Client()
        signed_in.user = User.objects.create_user(f"{role}{next(numbers)}", is_staff=True)
        signed_in.user.groups.add(Group.objects.get(name=role))
        signed_in.force_login(signed_in.user, "django.contrib.auth.backends.ModelBackend")
        return signed_in

    return client


@pytest.fixture
def settle(db):
    """Runs due jobs here until none is left. A job that fails fails the test, unless `failures=True`."""

    def run(failures=False):
        for _ in range(10_000):
            row = Job.objects.claimable().order_by("due_at", "pk").first()
            if row is None:
                return
            run_here(row)
            failed = Job.objects.filter(pk=row.pk).exclude(error="").first()
            assert failures or not failed, f"{row.kind} failed with {failed.error}"
        raise AssertionError("the jobs keep asking for each other")

    return run


class Chat:
    """A customer talking through the API."""

    def __init__(self, customer, client, settle):
        self.customer, self.client, self.settle = customer, client, settle
        self.session_id = client.post("/api/v1/sessions", {}).json()["id"]

    def say(self, text, **body):
        body = {"text": text, "client_id": uuid.uuid4().hex, **body}
        response = self.client.post(f"/api/v1/sessions/{self.session_id}/messages", body)
        assert response.status_code == 200, response.content
        return response.json()

    def come_back(self):
        self.client.post(f"/api/v1/sessions/{self.session_id}/close", {})
        self.settle()
        self.session_id = self.client.post("/api/v1/sessions", {}).json()["id"]


@pytest.fixture
def make_chat(api, settle):
    return lambda customer: Chat(customer, api(customer), settle)


@pytest.fixture
def chat(make_chat, customer):
    return make_chat(customer)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One demo server that tests share, so each test uses customers of its own."""
    running = Server(tmp_path_factory.mktemp("server"))
    try:
        yield running.start()
    finally:
        running.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    started = []

    def start(**options):
        started.append(Server(tmp_path_factory.mktemp("server"), **options))
        return started[-1].start()

    yield start
    for running in started:
        running.stop()


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop, beside which Django refuses queries: reach the server over HTTP, not the ORM."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("Chromium is not on PATH; install it to run the browser tests")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()
