from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from chat.console import tasks
from jobs.models import Job
from sessions_app import handoff, lifecycle, messages, transitions, updates
from sessions_app.models import Session


@pytest.fixture
def waiting(make_customer):
    """waiting("Hello"): a chat in which a new customer said that, and was handed to staff."""

    def make(text="I need a person", *, reason="requested", **fields):
        session = lifecycle.open_session(make_customer(**fields))
        messages.append(session, "customer", text)
        with transaction.atomic():
            updates.lock(session)
            handoff.request(session, reason)
        return session

    return make


@pytest.fixture
def ended(make_customer, settle):
    """ended(("Hi", "chatted"), ("Kites?", "answered", {"spared": True}), order_id="1"): a digested chat."""

    def make(*turns, customer=None, days_ago=0, **state):
        session = lifecycle.open_session(customer or make_customer())
        for text, result, *extras in turns:
            asked = messages.append(session, "customer", text)
            marks = {"result": result, **dict(*extras)}
            messages.append(session, "assistant", f"About {text}", reply_to=asked, extras=marks)
        transitions.save(session, replace(transitions.load(session), **state), "test")
        then = timezone.now() - timedelta(days=days_ago)
        lifecycle.close_session(session)
        Session.objects.filter(pk=session.pk).update(
            created_at=then, started_at=then, last_active_at=then, ended_at=then
        )
        Job.objects.exclude(kind__startswith="chat.console").delete()  # memory's work is slow, and not the subject here
        settle()
        return Session.objects.get(pk=session.pk)

    return make


@pytest.fixture
def catch_up(settle):
    """What the schedule does each minute."""

    def run():
        tasks.find_stale_digests()
        settle()

    return run
