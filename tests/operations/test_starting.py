import signal
import socket
import stat
from pathlib import Path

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


def test_secrets_are_private_and_the_doctor_finds_a_running_server_well(server):
    keys = list((Path(server.env["DATA_DIR"]) / "keys").glob("*.[kj]*"))
    assert len(keys) >= 2
    assert {stat.S_IMODE(key.stat().st_mode) for key in keys} == {0o600}
    server.visitor().say("I live in Porto")
    server.settle()
    assert "FAILED" not in server.manage("doctor", check=False).stdout


def test_a_chat_in_the_terminal(server):
    output = server.manage("chat", "--customer", "demo-emma", input="where are my shoes?\n").stdout
    ((tracking,),) = server.query(
        "SELECT tracking_number FROM shop_order o JOIN customers_customer c ON c.id = o.customer_id "
        "WHERE c.external_id = 'demo-emma' AND o.status = 'shipped'"
    )
    assert tracking in output


def test_ctrl_c_stops_a_server_with_an_open_stream_and_a_real_shop_refuses_the_demo(start_server):
    server = start_server(demo=False)
    visitor = server.visitor()
    headers = {"Authorization": f"Bearer {visitor.token}"}
    with server.http.stream("GET", f"/api/v1/sessions/{visitor.session}/events", headers=headers):
        server.web.send_signal(signal.SIGINT)
        assert server.web.wait(60) == 0
    assert "Traceback" not in server.log.read_text()
    assert "real shop" in server.manage("serve", "--demo", "--port", "0", check=False, timeout=120).stderr
