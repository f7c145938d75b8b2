def test_a_backup_restores_whole_but_does_not_bring_an_erased_customer_back(start_server, tmp_path):
    server, backup = start_server(demo=False, DATABASE_URL=""), str(tmp_path / "shop 备份.sqlite3")
    kept, erased = server.visitor(), server.visitor()
    kept.say("I live in Porto, and my number is +44 7911 123456")
    erased.say("I live in Zzyzxville")
    server.settle()
    server.manage("backup", backup)
    kept.say("said after the backup")
    server.call("DELETE", f"/customers/{erased.id}", server.token("compliance"))
    server.settle()
    assert "Stop it first" in server.manage("restore", backup, "--replace", check=False).stderr

    server.stop()
    (damaged := tmp_path / "damaged").write_text("not a database")
    assert "not a whole backup" in server.manage("restore", str(damaged), "--replace", check=False).stderr
    server.manage("restore", backup, "--replace")
    server.start().settle()
    said = [message["text"] for message in kept.messages() if message["role"] == "customer"]
    assert said == ["I live in Porto, and my number is +44 7911 123456"]
    assert server.query("SELECT external_id FROM customers_customer") == [(kept.id,)]
