import pytest

from chat import engine, turn
from sessions_app import messages, transitions
from tests.assistant.conftest import Shopper


class Driver(Shopper):
    """Gives the engine commands. Each message is a dash, and what comes back is never worded."""

    def run(self, *commands):
        message = messages.append(self.session, "customer", "-")
        self.step = engine.run(turn.look(self.session, [message]), commands)
        transitions.save(self.session, self.step.state, "test")
        return [said.key for said in self.step.says]


@pytest.fixture
def driver(db):
    return Driver("sweater", "boots", "speaker", "blender", "picnic", "desk")
