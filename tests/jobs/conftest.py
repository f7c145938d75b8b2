import pytest

from config.celery import app
from jobs import queue


@pytest.fixture
def declare(monkeypatch):
    def make(handler, max_attempts=3):
        kind = queue.JobTask()
        kind.name, kind.run, kind.max_attempts = "test.job", handler, max_attempts
        kind.bind(app)
        monkeypatch.setitem(app.tasks, kind.name, kind)
        return kind

    return make
