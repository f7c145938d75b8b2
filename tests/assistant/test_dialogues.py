import pytest

from chat.replay import scripts
from chat.replay.runner import Performance
from chat.traces.models import Trace
from tests.readers.commanding import issue_commands

pytestmark = pytest.mark.parametrize("dialogue", scripts.load(), ids=lambda dialogue: dialogue.name)


def test_with_no_model(db, dialogue):
    performance = Performance(dialogue)
    assert performance.faults() == [], "\n".join(performance.transcript)


@pytest.mark.either_stack
def test_with_a_model_that_issues_the_commands(db, dialogue, endpoint, monkeypatch):
    issue_commands(endpoint, monkeypatch)
    performance = Performance(dialogue)

    assert performance.faults() == [], "\n".join(performance.transcript)
    called = sum(request["messages"][-1]["role"] == "tool" for request in endpoint.turns)
    assert Trace.objects.filter(planner="model").count() == called
