import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from customers.models import AuditEvent
from memory import exclusions
from memory.models import MemorySummary, UserMemory

LISTS = [f"admin:memory_{name}_changelist" for name in ("usermemory", "memorycandidate", "pastvalue", "memorysummary")]


def page_of(memory):
    return reverse("admin:memory_usermemory_change", args=[memory.pk])


def in_bulk(client, action, **more):
    ids = list(UserMemory.objects.values_list("pk", flat=True))
    return client.post(reverse(LISTS[0]), {"action": action, "_selected_action": ids, **more})


def queries_of(client, name):
    client.get(reverse(name))
    with CaptureQueriesContext(connection) as queries:
        assert client.get(reverse(name)).status_code == 200
    return len(queries)


def fill(visitor):
    for text in ("I live in Ghent", "I live in Lille and I love <b>jazz</b>", "I might be moving to Nantes"):
        visitor.say(text)
    visitor.come_back()


def test_a_memory_is_shown_with_its_source_and_history_as_text(visitor, staff):
    fill(visitor)
    client = staff("support")
    assert "I live in Lille and I love &lt;b&gt;jazz" in client.get(reverse(LISTS[0])).text
    page = client.get(page_of(visitor.memory("self.city"))).text
    assert "I live in Ghent" in page and "&lt;b&gt;jazz" in page
    assert not any("<b>jazz" in client.get(reverse(name)).text for name in LISTS)


def test_a_masked_value_is_on_no_page_and_only_a_supervisor_restores_it(visitor, staff):
    visitor.say("I live in Lille and I love jazz")
    visitor.come_back()
    support, jazz = staff("support"), UserMemory.objects.get(key__contains="jazz")
    in_bulk(support, "mask")
    urls = [*map(reverse, LISTS), page_of(jazz), reverse("admin:memory_usermemory_delete", args=[jazz.pk])]
    pages = " ".join(support.get(url).text for url in urls)
    assert [word for word in ("Ghent", "Lille", "jazz") if word in pages] == []
    assert support.get(reverse(LISTS[0]), {"q": "Lille"}).context["cl"].result_count == 0
    assert support.get(reverse(LISTS[0]), {"value__contains": "Lille"}).status_code == 400

    assert support.post(page_of(jazz), {"do": "unmask"}).status_code == 403
    in_bulk(support, "unmask")
    assert visitor.known == {}
    in_bulk(staff("supervisor"), "unmask")
    assert len(visitor.known) == 2 and AuditEvent.objects.filter(action="memory.unmasked").count() == 2


def test_deleting_in_bulk_withdraws_the_sources(visitor, staff):
    fill(visitor)
    in_bulk(staff("support"), "delete_selected", post="yes")
    assert visitor.known == {} and len(exclusions.of(visitor.customer).withdrawn) == 3


def test_a_deleted_summary_takes_its_messages_out_of_recall(visitor, staff):
    fill(visitor)
    summary = MemorySummary.objects.get()
    staff("support").post(reverse("admin:memory_memorysummary_delete", args=[summary.pk]), {"post": "yes"})
    assert not MemorySummary.objects.exists() and exclusions.of(visitor.customer).hidden == set(summary.source_ids)


def test_a_correction_by_staff_is_verified(visitor, staff):
    visitor.say("I'm allergic to wool")
    page = staff("support").post(
        page_of(visitor.memory("self.avoids.wool")), {"do": "correct", "value": "down"}, follow=True
    )
    assert page.context["memory"] == visitor.memory("self.avoids.down") and page.context["memory"].verified


def test_the_list_makes_as_many_queries_for_100_000_memories_as_for_one(visitor, staff):
    visitor.say("I live in Ghent")
    client = staff("support")
    for_one = queries_of(client, LISTS[0])
    copied = ", ".join(f'"{field.column}"' for field in UserMemory._meta.fields if field.name not in ("id", "key"))
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000) "
            f"INSERT INTO user_memory (key, {copied}) SELECT 'self.note.' || n, {copied} FROM user_memory, numbers"
        )
    assert (UserMemory.objects.count(), queries_of(client, LISTS[0])) == (100_000, for_one)


def test_a_review_is_settled_once_with_the_edited_value(visitor, staff):
    fill(visitor)
    client, waiting = staff("support"), visitor.customer.candidates.get()
    decision = {"do": f"accept:{waiting.pk}", f"value-{waiting.pk}": "Rennes"}
    assert staff("compliance").post(reverse(LISTS[1]), decision).status_code == 403
    client.post(reverse(LISTS[1]), decision)
    assert "already been settled" in client.post(reverse(LISTS[1]), decision, follow=True).text
    assert visitor.known["self.city"] == "Rennes" and visitor.memory("self.city").verified


@pytest.mark.parametrize("name", LISTS)
def test_a_list_makes_as_many_queries_for_many_rows_as_for_few(make_visitor, make_customer, staff, name):
    client, counts = staff("support"), []
    for customers in (1, 3):
        for _ in range(customers):
            fill(make_visitor(make_customer()))
        counts.append(queries_of(client, name))
    assert counts[0] == counts[1]


def test_review_shows_a_preview_of_personal_data_and_never_its_reference(visitor, staff):
    visitor.say("My phone number is 13812345678")
    visitor.say("I think my phone number is 13987654321")
    page = staff("supervisor").get("/admin/memory/memorycandidate/").content.decode()
    assert "138****5678" in page and "139****4321" in page and "[PHONE:" not in page
