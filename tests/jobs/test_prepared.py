from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.prepared import prepared
from sessions_app import lifecycle, messages
from sessions_app.models import Message, Session


def said_since(session_id, moment):
    return Message.objects.filter(session=session_id, sent_at__gte=moment).select_related("session").order_by("pk")


def texts_of(ids, text):
    return Message.objects.filter(pk__in=ids).exclude(text=text).order_by("pk").values_list("text", "sent_at", "extras")


def test_each_call_gives_what_the_orm_gives_for_its_own_arguments(session):
    other, now = lifecycle.open_session(session.customer), timezone.now()
    ids = [
        messages.append(each, "customer", text, extras={"n": 1}).pk for each, text in [(session, "a"), (other, "%s'")]
    ]
    calls = {
        said_since: [(session.pk, now), (other.pk, now), (other.pk, now + timedelta(hours=1))],
        texts_of: [(ids, ""), (ids[:1], ""), (ids[1:], ""), (ids, "%s'")],
    }
    for build, each_call in calls.items():
        run = prepared(build)
        assert [run(*arguments) for arguments in each_call] == [list(build(*arguments)) for arguments in each_call]
    assert prepared(said_since)(other.pk, now)[0].session.started_at == other.started_at


def test_a_time_fixed_inside_the_query_is_refused(db):
    with pytest.raises(TypeError, match="Pass the time"):
        prepared(lambda: Session.objects.filter(started_at__lt=timezone.now()))()
