from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone

from sessions_app import cache as session_cache
from sessions_app import messages, tasks, transitions
from sessions_app.models import Session


def age(session, **idle):
    Session.objects.filter(pk=session.pk).update(last_active_at=timezone.now() - timedelta(**idle))


def status_after_the_sweep(session):
    tasks.expire_idle_sessions()
    session.refresh_from_db()
    return session.status


def test_a_message_renews_a_session_and_thirty_idle_minutes_end_it(session):
    age(session, minutes=29)
    assert status_after_the_sweep(session) == "open"
    age(session, minutes=31)
    messages.append(session, "customer", "still here")
    assert status_after_the_sweep(session) == "open"
    age(session, minutes=31)
    assert status_after_the_sweep(session) == "expired"
    with pytest.raises(messages.SessionEnded):
        messages.append(session, "customer", "hello?")


def test_a_customer_who_waits_for_staff_keeps_their_place_overnight(session):
    Session.objects.update(handler="waiting")
    age(session, hours=14)
    assert status_after_the_sweep(session) == "open"
    age(session, hours=73)
    assert status_after_the_sweep(session) == "expired"


def test_each_transition_is_versioned_and_logged_with_its_cause(session):
    read = transitions.load(session)
    saved = transitions.save(session, replace(read, status="consulting"), "asked about an order")
    assert transitions.load(session) == saved
    assert saved.version == read.version + 1
    logged = session.transitions.get()
    assert (logged.from_status, logged.to_status, logged.cause) == ("initial", "consulting", "asked about an order")


@pytest.mark.parametrize(
    ("version", "status", "error"),
    [(0, "after_sale", transitions.StaleState), (1, "initial", transitions.IllegalTransition)],
)
def test_a_stale_or_illegal_transition_is_refused(session, version, status, error):
    saved = transitions.save(session, replace(transitions.load(session), status="consulting"), "first")
    with pytest.raises(error):
        transitions.save(session, replace(saved, version=version, status=status), "second")


def test_the_hot_copy_serves_state_and_messages_without_a_query(
    session, django_capture_on_commit_callbacks, django_assert_num_queries
):
    for text in ("one", "two"):
        with django_capture_on_commit_callbacks(execute=True):
            messages.append(session, "customer", text)
    with django_capture_on_commit_callbacks(execute=True):
        transitions.save(session, replace(transitions.load(session), status="consulting"), "test")
    assert cache.get(f"session:{session.pk}")["state"]["status"] == "consulting"
    with django_assert_num_queries(0):
        assert [said.text for said in session_cache.recent(session)] == ["one", "two"]


def test_a_lost_or_stale_hot_copy_loses_nothing(session, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        messages.append(session, "customer", "one")
    messages.append(session, "customer", "never reached the cache")
    assert len(session_cache.recent(session)) == 2
    session_cache.drop(session.pk)
    assert len(session_cache.recent(session)) == 2


def test_each_message_renews_the_hot_copy(session, django_capture_on_commit_callbacks, monkeypatch):
    lifetimes = []
    monkeypatch.setattr(session_cache.cache, "set", lambda key, value, timeout: lifetimes.append((key, timeout)))
    for text in ("one", "two"):
        with django_capture_on_commit_callbacks(execute=True):
            messages.append(session, "customer", text)
    assert lifetimes == [(f"session:{session.pk}", 1800)] * 2
