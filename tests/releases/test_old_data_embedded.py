import json
import tarfile
from pathlib import Path

import pytest

from config.services import free_port
from tests.live import Server

RELEASES = sorted(Path(__file__).parent.glob("*.tar.xz"))


def still_holds(old, new):
    """A later version may add fields, and nothing else."""
    if isinstance(old, dict):
        return all(name in new and still_holds(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(still_holds, old, new))
    return old == new


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1.0.tar.xz"


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_database_opens_whole(release, tmp_path):
    with tarfile.open(release) as archive:
        archive.extractall(tmp_path, filter="data")
    # With a broker that never answers there is no worker, so retention cannot age the data out while it is read.
    server = Server(tmp_path, demo=False, DATABASE_URL="", REDIS_URL=f"redis://127.0.0.1:{free_port()}/0")
    try:
        server.start_web()
        for customer, answers in json.loads((tmp_path / "answers.json").read_text("utf-8")).items():
            token = server.visitor(customer).token
            for path, old in answers.items():
                assert still_holds(old, server.call("GET", path, token)), path
        assert "Bristol" in server.visitor("demo-emma").say("Where do I live?")["reply"]["text"]
    finally:
        server.stop()
