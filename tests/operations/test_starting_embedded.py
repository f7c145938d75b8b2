import socket

import pytest

from config.services import free_port
from tests.live import Server


@pytest.fixture
def idle(tmp_path):
    """Not started: only for running commands."""
    return lambda **env: Server(tmp_path, **{"DATABASE_URL": ""} | env)


def one_line_of(done):
    assert done.returncode == 1
    (line,) = done.stderr.strip().splitlines()
    return line


def test_a_busy_port_is_one_clear_line(idle):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = idle().manage("serve", "--port", str(busy.getsockname()[1]), check=False)
    assert "--port" in one_line_of(done)


def test_an_unreachable_database_is_one_clear_line_and_the_doctor_says_how_to_mend_it(idle):
    server = idle(DATABASE_URL=f"postgres://me:hush@127.0.0.1:{free_port()}/shop")
    line = one_line_of(server.manage("serve", "--port", "0", check=False))
    assert "DATABASE_URL" in line
    assert "hush" not in line
    doctor = server.manage("doctor", check=False)
    assert doctor.returncode == 1
    assert "FAILED  database" in doctor.stdout


def test_a_setting_of_the_wrong_type_is_named(idle):
    assert "CONTEXT_TOKENS" in one_line_of(idle(CONTEXT_TOKENS="lots").manage("serve", check=False))


def test_the_models_are_prepared_without_a_database(idle):
    idle(DATABASE_URL=f"postgres://me@127.0.0.1:{free_port()}/shop").manage("prepare_models")


def test_the_deployment_checks_are_clean_behind_https(idle):
    idle(PUBLIC_URL="https://support.example").manage("check", "--deploy", "--fail-level", "WARNING")
