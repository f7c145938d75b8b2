import csv
import io
import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from chat.console.models import Note
from customers.models import AuditEvent, Customer
from memory import editing
from privacy import api as views
from privacy.export import archive, links
from privacy.models import DataRequest, ExportLink
from sessions_app import messages
from tests.privacy.conftest import PHONE, unzip

EXPORT = "/api/v1/customers/id-quokka/export"


def test_the_export_has_the_persons_own_words_and_nobody_elses(person, plant, api):
    plant("wombat")
    export = api(person).get(EXPORT).json()
    assert export["data"]["sessions_app.message"][0]["text"] == f"My favourite colour is quokka. 电话{PHONE}"
    assert export["data"]["shop.order"][0]["address"] == "1 quokka Road"
    assert export["data"]["shop.ticket"][0]["details"]["reason"].endswith("quokka@example.org")
    assert "wombat" not in json.dumps(export)
    assert "digest" not in json.dumps(export)
    assert AuditEvent.objects.filter(action="export.downloaded", customer_number=person.pk).count() == 1


def test_it_has_masked_memories_their_sources_and_history(person, api, settle):
    session = person.sessions.get()
    messages.append(session, "customer", "My favourite colour is teal now")
    settle()
    editing.mask(person.memories.get(key__contains="colo"), None)

    files = unzip(api(person).get(f"{EXPORT}.zip"))
    data = json.loads(files["data.json"])["data"]
    assert ("teal", "masked") in [(row["value"], row["status"]) for row in data["memory.usermemory"]]
    assert "quokka" in [row["value"] for row in data["memory.pastvalue"]]
    assert "vector" not in data["memory.usermemory"][0]
    assert "<dd>teal<q>My favourite colour is teal now</q></dd>" in files["index.html"]


def test_private_notes_are_only_in_an_export_by_staff(person, api):
    Note.objects.create(session=person.sessions.get(), text="Was very patient")
    DataRequest.objects.create(customer=person, kind="access", note="Sounded doubtful")
    own, full = ("".join(unzip(api(who).get(f"{EXPORT}.zip")).values()) for who in (person, "compliance"))
    for note in ("Was very patient", "Sounded doubtful"):
        assert (note in own, note in full) == (False, True)
    assert ("request a full copy" in own, "request a full copy" in full) == (True, False)


def test_the_page_starts_with_memories_chats_and_orders_all_in_its_language(person, api, make_chat, settle):
    make_chat(person).say("我要人工客服")
    settle()
    page = unzip(api(person).get(f"{EXPORT}.zip"))["index.html"]
    assert re.findall("<h2>(.*)</h2>", page)[:3] == ["我们记住的信息", "您的对话", "订单"]
    labels = re.findall("<(?:dt|h2|summary|li)>([^<]*)", page)
    assert [label for label in labels if re.search("[a-z]{3}", label)] == []


def test_it_names_the_services_that_really_receive_data(person, api, settings):
    assert len(api(person).get(EXPORT).json()["recipients"]) == 1
    settings.LLM_BASE_URL = "https://user:secret@llm.example/v1"
    recipient = api(person).get(EXPORT).json()["recipients"][1]
    assert "llm.example" in recipient
    assert "secret" not in recipient


@pytest.mark.parametrize("path", [EXPORT, f"{EXPORT}.zip"])
def test_only_the_person_and_compliance_may_export(person, customer, api, path):
    callers = [person, "compliance", customer, "service", "support", "memory"]
    assert [api(who).get(path).status_code for who in callers] == [200, 200, 404, 403, 403, 403]


def test_a_customers_exports_are_limited(person, api, monkeypatch):
    monkeypatch.setattr(views, "EXPORTS_AN_HOUR", 1)
    assert [api(who).get(EXPORT).status_code for who in (person, person, "compliance")] == [200, 429, 200]


def test_the_zip_has_a_page_json_and_spreadsheets(person, api):
    Customer.objects.update(language="zh")
    messages.append(person.sessions.get(), "customer", "=1+1 <script>你好</script>")
    files = unzip(api(person).get(f"{EXPORT}.zip", headers={"Accept": "application/zip"}))
    assert json.loads(files["data.json"])["customer_id"] == "id-quokka"
    assert '<html lang="zh-hans">' in files["index.html"]
    assert "&lt;script&gt;你好" in files["index.html"]
    assert PHONE in files["index.html"]
    assert files["csv/sessions_app.message.csv"].startswith("\ufeff")
    assert "\"'=1+1 <script>你好" in files["csv/sessions_app.message.csv"]
    assert f'"{PHONE}"' in files["csv/vault.vaultentry.csv"]


@given(st.text("=+-@\t\r\n \",'0a鞋", max_size=8))
def test_a_cell_is_never_a_formula_and_loses_nothing(text):
    _, (cell,) = csv.reader(io.StringIO(archive.to_csv([{"text": text}]).decode("utf-8-sig"), newline=""))
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(tuple("=+-@"))


def test_a_link_works_until_it_expires_or_is_replaced(person, client):
    first = links.issue(person, actor=None)
    assert "index.html" in unzip(client.get(first))
    second = links.issue(person, actor=None)
    assert [client.get(link).status_code for link in (first, second, second + "x")] == [410, 200, 410]
    ExportLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.get(second).status_code == 410
