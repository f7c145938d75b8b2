import json
import signal
import stat
from pathlib import Path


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


def test_a_new_token_is_the_last_line_and_works_at_once(server):
    token = server.manage("create_token", "--role", "memory").stdout.splitlines()[-1]
    assert server.call("GET", "/customers/demo-emma/memories", token)["next"] is None
    assert server.request("GET", "/tickets", token).status_code == 403


def test_work_that_a_command_asks_for_reaches_the_worker(server, tmp_path):
    said = {"external_id": "1", "role": "customer", "text": "I live in Hull", "sent_at": "2024-01-01T00:00Z"}
    line = {"customer_id": "by-command", "sessions": [{"external_id": "1", "messages": [said]}]}
    (file := tmp_path / "chats.jsonl").write_text(json.dumps(line))
    assert server.manage("import_history", str(file)).stderr == ""
    assert "Hull" in server.visitor("by-command").memories().values()
