"""The examples in docs/tasks.md work as written."""

import re
import shutil

import pytest
from django.conf import settings

from chat import tasks
from chat.replay import scripts
from chat.replay.runner import Performance
from chat.tools import registry
from chat.understanding import phrases
from sessions_app import messages

TASK, DIALOGUE = re.findall(r"```toml\n(.*?)```", (settings.BASE_DIR / "docs/tasks.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def task_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "FOLDER", shutil.copytree(tasks.FOLDER, tmp_path / "tasks"))
    tasks.declared.cache_clear()
    yield tasks.FOLDER
    tasks.declared.cache_clear()


def test_a_new_task_is_one_file(task_folder, shopper):
    (task_folder / "repair_item.toml").write_text(TASK, encoding="utf-8")
    action = "task:repair_item:" + shopper.numbers["speaker"]
    messages.append(shopper.session, "assistant", "Hi", extras={"buttons": [{"label": "Repair", "action": action}]})

    assert "What's wrong with" in shopper.say("Book a repair", action).text
    assert "Problem: the left side buzzes" in shopper.say("the left side buzzes").text
    assert "Your repair is request" in shopper.say("yes").text
    assert shopper.tickets[0].details == {"task": "repair_item", "problem": "the left side buzzes"}
    assert "repair_item" in str(registry.schemas())
    assert phrases.Phrase("I need a repair", "repair_item") in phrases.shipped()


def test_a_faulty_task_file_is_named(task_folder):
    (task_folder / "repair_item.toml").write_text(TASK.replace("suits", "suit"), encoding="utf-8")

    with pytest.raises(ValueError, match=r"repair_item\.toml is not a valid task"):
        tasks.declared()


def test_the_example_dialogue_passes(db, tmp_path):
    (tmp_path / "example.toml").write_text(DIALOGUE, encoding="utf-8")

    assert [Performance(dialogue).faults() for dialogue in scripts.load([tmp_path])] == [[]]
