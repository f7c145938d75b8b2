import pytest
from django.db import transaction

from sessions_app import changes, handoff, lifecycle, messages


@pytest.fixture
def waiting(make_customer):
    """waiting("Hello"): a chat in which a new customer said that, and was handed to staff."""

    def make(text="I need a person", *, reason="requested", **fields):
        session = lifecycle.open_session(make_customer(**fields))
        messages.append(session, "customer", text)
        with transaction.atomic():
            changes.lock(session)
            handoff.request(session, reason)
        return session

    return make
