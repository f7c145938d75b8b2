import resource

import pytest

from tests.faults.traffic import Traffic, undisturbed_memories
from tests.live import Server, kill

UNLIMITED = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("embedded"), demo=False, DATABASE_URL="")
    try:
        server.undisturbed = undisturbed_memories(server.start())
        yield server
    finally:
        server.stop()


def test_the_server_is_killed(embedded):
    def fault(traffic):
        kill(embedded.web)
        traffic.wait_for_an_error()
        embedded.start_web()

    Traffic(embedded).through(fault).assert_nothing_lost(embedded.undisturbed)


def test_the_disk_fills_up(embedded):
    def fault(traffic):
        resource.prlimit(embedded.web.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))  # every write now fails
        traffic.wait_for_an_error()
        reported.append(embedded.http.get("/healthz").json()["disk"])
        resource.prlimit(embedded.web.pid, resource.RLIMIT_FSIZE, UNLIMITED)

    reported = []
    traffic = Traffic(embedded).through(fault)
    assert reported == ["full"]
    assert all("unavailable or full" in error for error in traffic.errors)
    traffic.assert_nothing_lost(embedded.undisturbed)
