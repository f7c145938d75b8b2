import json

import pytest
from django.core.management import CommandError, call_command

from jobs.models import Job
from sessions_app.models import Message

URL = "/api/v1/customers/old-1/history"


def said(number, text, role="customer"):
    return {"external_id": str(number), "role": role, "text": text, "sent_at": f"2024-03-01T10:00:{number:02}Z"}


def history(*rows):
    return {"sessions": [{"external_id": "s1", "messages": list(rows)}]}


def test_old_chats_are_masked_stored_once_and_remembered_without_replies(api, settle):
    client, body = api("memory"), history(said(1, "I live in Porto"), said(2, "Ring 13912345670 please", "staff"))
    assert client.post(URL, body).json() == {"stored": 2, "already_known": 0}
    assert client.post(URL, body).json() == {"stored": 0, "already_known": 2}
    settle()
    assert Message.objects.count() == 2
    assert not Message.objects.filter(text__contains="13912345670").exists()
    assert [row["value"] for row in client.get("/api/v1/customers/old-1/memories").json()["results"]] == ["Porto"]


def test_two_messages_under_one_id_are_refused_rather_than_one_lost(api):
    response = api("service").post(URL, history(said(1, "one"), said(1, "another")))
    assert response.status_code == 400
    assert "external_id" in response.json()["sessions"][0]
    assert not Message.objects.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_json_lines_file_is_imported_however_it_was_saved(db, tmp_path, encoding):
    line = json.dumps({"customer_id": "old-1", **history(said(1, "我住在杭州，平时喜欢喝茶"))}, ensure_ascii=False)
    (file := tmp_path / "chats.jsonl").write_bytes(f"{line}\r\n\r\n".encode(encoding))
    call_command("import_history", file)
    assert Message.objects.get(customer__external_id="old-1").text == "我住在杭州，平时喜欢喝茶"


@pytest.mark.parametrize(("bad", "cause"), [("{not json", "JSON"), ('{"sessions": []}', "customer_id")])
def test_a_bad_line_is_named_and_nothing_is_stored(db, tmp_path, bad, cause):
    good = json.dumps({"customer_id": "old-1", **history(said(1, "hello"))})
    (file := tmp_path / "chats.jsonl").write_text(f"{good}\n{bad}\n")
    with pytest.raises(CommandError, match=f"Line 2.*{cause}"):
        call_command("import_history", file)
    assert not Message.objects.exists()


def test_too_many_messages_are_refused_by_count_and_bad_ones_by_the_first_few(api):
    client = api("service")
    too_many = client.post(URL, {"sessions": [{"messages": [{}] * 25_001}] * 2})
    assert too_many.json() == {"sessions": ["A request has at most 50000 messages in all. Send the rest in another."]}
    empty = client.post(URL, history(*[{}] * 25_000))
    assert (empty.status_code, len(empty.content) < 2000) == (400, True)


def test_an_imports_work_is_bulk(api):
    api("service").post(URL, history(said(1, "I live in Porto")))
    assert set(Job.objects.values_list("queue", flat=True)) == {"bulk"}


def test_the_encoding_is_reported_and_can_be_named(db, tmp_path, capsys):
    line = json.dumps({"customer_id": "old-1", **history(said(1, "我住在臺北"))}, ensure_ascii=False)
    (file := tmp_path / "chats.jsonl").write_bytes(line.encode("big5"))
    call_command("import_history", file, "--encoding", "big5")
    assert (Message.objects.get().text, "Encoding: big5" in capsys.readouterr().out) == ("我住在臺北", True)
