"""What is stored encrypted cannot be found by a marker on disk, so these rows are planted and counted."""

import io

import pytest
from django.utils import timezone
from PIL import Image

from jobs.models import Job
from privacy import erasure, holds
from sessions_app import email_addresses, mail, messages, photos
from sessions_app.models import EmailAddress, OutgoingEmail, Photo
from shop.models import Ticket
from tests.privacy.conftest import everything_stored, unzip


@pytest.fixture
def sender(person, settings):
    """The person has sent a photo, which is on their ticket, and has an address with a mail waiting."""
    settings.EMAIL_URL, session, picture = "smtp://127.0.0.1:1", person.sessions.get(), io.BytesIO()
    Image.new("RGB", (40, 30), "teal").save(picture, "PNG")
    ids = photos.store(session, [picture.getvalue()], "one")
    messages.append(session, "customer", photos.caption(1), extras={"photos": ids})
    photos.attach(session, person.tickets.get())
    email_addresses.keep_from_shop({person.pk: ("quokka@example.net", timezone.now())}, from_orders=False)
    mail.send(person, "quokka@example.net", "Your quokka", "Hello")
    Job.objects.filter(kind__contains="email").delete()  # so that it stays in the outbox
    return person


def left():
    return [model.objects.count() for model in (Photo, OutgoingEmail, EmailAddress)]


def test_the_export_has_them(sender, api):
    files, name = (
        unzip(api(sender).get("/api/v1/customers/id-quokka/export.zip")),
        f"photos/{Photo.objects.get().pk}.jpg",
    )
    assert "JFIF" in files[name]
    assert f'<img src="{name}"' in files["index.html"] and "quokka@example.net" in files["index.html"]
    assert "Your quokka" in files["csv/sessions_app.outgoingemail.csv"]


def test_erasure_removes_them(sender, settle):
    erasure.begin(sender, actor=None)
    settle()
    assert left() == [0, 0, 0]
    assert "quokka" not in everything_stored()


def test_retention_removes_photos_and_old_mail_once_no_hold_keeps_them(sender, days_pass):
    Ticket.objects.update(status="approved", decided_at=timezone.now())
    holds.place(sender, "Court order", actor=None)
    days_pass(731)
    assert left() == [1, 1, 1]
    holds.lift(sender, actor=None)
    days_pass(1)
    assert left() == [0, 0, 1]
