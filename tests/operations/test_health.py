import os
import time

import pytest

from config import cache_folder, health
from config.management.commands import doctor
from jobs import tasks


def test_a_dead_worker_and_a_full_disk_are_reported_beside_the_backlog(db, client, monkeypatch, settings, tmp_path):
    def reported():
        response = client.get("/healthz")
        assert (response.status_code, response.json()["backlog"]) == (200, 0)
        return [response.json()[name] for name in ("status", "worker", "disk")]

    monkeypatch.setattr(health, "_started", time.monotonic())
    assert reported() == ["ok", "starting", "ok"]
    monkeypatch.setattr(health, "_started", float("-inf"))
    assert reported() == ["degraded", "stopped", "ok"]
    tasks.sweep()
    assert reported() == ["ok", "ok", "ok"]
    monkeypatch.setattr(health, "LOW_DISK_BYTES", 2**70)
    assert reported() == ["degraded", "ok", "low"]
    settings.DATA_DIR = tmp_path / "unwritable"
    assert reported() == ["degraded", "ok", "full"]
    with pytest.raises(doctor.Unwell, match="Nothing can be written"):
        doctor.disk()


def test_the_doctor_says_that_mail_is_not_set():
    assert "EMAIL_URL" in doctor.email()


def test_only_classifiers_unused_for_a_month_are_removed(settings, tmp_path):
    settings.CACHE_DIR, long_ago = tmp_path, time.time() - 31 * 24 * 3600
    (tmp_path / "intents").mkdir()
    for name, read_at in {
        "old.npz": long_ago,
        "old.lock": long_ago,
        "read.npz": time.time(),
        "x.bin": long_ago,
    }.items():
        (tmp_path / "intents" / name).touch()
        os.utime(tmp_path / "intents" / name, (read_at, long_ago))
    cache_folder.remove_unused_classifiers()
    assert {path.name for path in tmp_path.glob("*/*")} == {"read.npz", "x.bin"}
