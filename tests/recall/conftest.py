from datetime import timedelta
from itertools import count

import pytest
from django.utils import timezone

from memory.recall.search import recall
from sessions_app.history import import_history


@pytest.fixture
def past(customer):
    """Imports one chat. A line is the customer's text, or (role, text), or (role, text, speaker)."""
    numbers = count()

    def add(*lines, days_ago=1, whose=customer):
        at = timezone.now() - timedelta(days=days_ago)
        rows = [("customer", line) if isinstance(line, str) else line for line in lines]
        messages = [
            dict(zip(("role", "text", "speaker"), row, strict=False), external_id=f"m{next(numbers)}", sent_at=at)
            for row in rows
        ]
        import_history(whose, [{"external_id": f"s{next(numbers)}", "messages": messages}])

    return add


@pytest.fixture
def found(customer):
    """The texts of the messages recalled for a query."""
    return lambda query, **options: [each.text for each in recall(customer, query, kinds=["message"], **options)]
