import io
import json
import subprocess
import zipfile
from datetime import timedelta
from decimal import Decimal

import pytest
from django.apps import apps
from django.utils import timezone

from privacy import tasks
from sessions_app import lifecycle, messages
from sessions_app.models import Session
from shop import contacts
from shop.masking import mask
from shop.models import Order, Ticket

PHONE = "13800001111"


def everything_stored():
    """Every row of every table, decrypted, whether or not it was declared."""
    rows = [list(model._base_manager.values()) for model in apps.get_models()]
    return json.dumps(rows, default=str, ensure_ascii=False)


def on_disk(marker, folder):
    """Read by another process: closing a handle here would drop this process's locks on a SQLite file."""
    return subprocess.run(["grep", "-qr", marker, str(folder)], check=False).returncode == 0


def unzip(response):
    assert response["Content-Type"] == "application/zip"
    with zipfile.ZipFile(io.BytesIO(response.content)) as files:
        return {name: files.read(name).decode(errors="replace") for name in files.namelist()}


@pytest.fixture
def plant(make_customer):
    """A customer with a chat, an order and a ticket, with `marker` in every piece of free text."""

    def make(marker):
        customer = make_customer(f"id-{marker}", name=f"Name {marker}")
        session = lifecycle.open_session(customer)
        messages.append(session, "customer", f"My favourite colour is {marker}. 电话{PHONE}")
        messages.append(session, "assistant", f"Noted: {marker}")
        order = Order.objects.create(
            number=f"N{customer.pk:04}",
            customer=customer,
            status="delivered",
            placed_at=timezone.now(),
            currency="EUR",
            total=Decimal("59.00"),
            address=f"1 {marker} Road",
            email_index=contacts.email_index(f"{marker}@example.com"),
            items=[{"name": "Mug", "quantity": 1, "price": "59.00", "options": {"engraving": marker}}],
        )
        details = {"reason": mask(customer, f"{marker} broke, write to {marker}@example.org")}
        Ticket.objects.create(customer=customer, order=order, kind="refund", details=details, session_id=session.pk)
        return customer

    return make


@pytest.fixture
def person(plant):
    return plant("quokka")


@pytest.fixture
def days_pass(monkeypatch, settle):
    def wait(days):
        for session in Session.objects.all():
            lifecycle.close_session(session)
        settle()
        later = timezone.now() + timedelta(days=days)
        monkeypatch.setattr(timezone, "now", lambda: later)
        tasks.schedule_retention()
        settle()

    return wait
