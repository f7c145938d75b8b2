"""The examples in docs/tasks.md work as written."""

import re

import pytest
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from chat import tasks
from chat.readers.model import tools
from chat.replay import scripts
from chat.replay.runner import Performance
from chat.understanding import phrases
from sessions_app import messages

pytestmark = pytest.mark.either_stack

TASK, DIALOGUE = re.findall(r"```toml\n(.*?)```", (settings.BASE_DIR / "docs/tasks.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def task_folder(tmp_path, settings):
    """With no embedding model, as the classifier is trained again for a new task."""
    settings.TASK_FOLDER, settings.EMBEDDING_MODEL = str(tmp_path), "none"
    return tmp_path


def test_a_new_task_is_one_file(task_folder, shopper):
    (task_folder / "repair_item.toml").write_text(TASK, encoding="utf-8")
    action = "task:repair_item:" + shopper.numbers["speaker"]
    messages.append(shopper.session, "assistant", "Hi", extras={"buttons": [{"label": "Repair", "action": action}]})

    assert "What's wrong with" in shopper.say("Book a repair", action).text
    assert "Problem: the left side buzzes" in shopper.say("the left side buzzes").text
    assert "Your repair is request" in shopper.say("yes").text
    assert shopper.tickets[0].details == {"task": "repair_item", "problem": "the left side buzzes"}
    assert "repair_item" in str(tools.schemas())
    assert phrases.Phrase("I need a repair", "repair_item", "en") in phrases.shipped()


def test_a_faulty_task_file_is_named(task_folder):
    (task_folder / "repair_item.toml").write_text(TASK.replace("suits", "suit"), encoding="utf-8")

    with pytest.raises(ImproperlyConfigured, match=r"repair_item\.toml is not a valid task"):
        tasks.declared()


def test_the_example_dialogue_passes(db, tmp_path):
    (tmp_path / "example.toml").write_text(DIALOGUE, encoding="utf-8")

    assert [Performance(dialogue).faults() for dialogue in scripts.load([tmp_path])] == [[]]
