import pytest

from chat.replay import scripts
from chat.replay.runner import Performance


@pytest.mark.parametrize("dialogue", scripts.load(), ids=lambda dialogue: dialogue.name)
def test_dialogue(db, dialogue):
    performance = Performance(dialogue)
    assert performance.faults() == [], "\n".join(performance.transcript)
