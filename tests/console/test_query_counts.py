"""No page asks the database more often for having more to show."""

from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from chat.console import notes
from memory.models import MemorySummary, PastValue, UserMemory
from sessions_app import handoff, lifecycle, messages
from shop.models import Order, Ticket
from tests.console import sample


def query_counts(client, paths):
    counts = {}
    for path in paths:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path, follow=True).status_code == 200, path
        counts[path] = sum("console_presence" not in query["sql"] for query in queries)  # written twice a minute
    return counts


def test_lists(staff):
    client = staff("administrator")
    lists = [reverse(f"admin:{m._meta.app_label}_{m._meta.model_name}_changelist") for m in admin.site._registry]
    paths = ["/admin/", "/admin/inbox/", "/admin/pulse/", "/admin/questions/", "/admin/search/?q=injected", *lists]
    memory = sample.make()["usermemory"]
    query_counts(client, paths)
    few = query_counts(client, paths)
    for _ in range(3):
        sample.make()
    multiply(memory, 100_000)
    assert UserMemory.objects.count() > 100_000
    assert query_counts(client, paths) == few


def test_a_chat_and_a_customer(staff, settle):
    client, rows = staff("administrator"), sample.make()
    session, customer = rows["session"], rows["customer"]
    paths = [f"/admin/sessions_app/session/{session.pk}/change/", f"/admin/customers/customer/{customer.pk}/change/"]
    settle()
    query_counts(client, paths)
    few = query_counts(client, paths)
    for n in range(3):
        messages.append(session, "customer", f"Ring 1391234567{n}")
        handoff.reply_as_staff(session, rows["user"], "Hello")
        notes.add(session, client.user, "Seen", client_id=f"more-{n}")
        other = lifecycle.open_session(customer)
        copy(UserMemory, rows["usermemory"], key=f"self.likes.thing{n}")
        copy(PastValue, rows["pastvalue"], key=f"self.likes.thing{n}")
        times = {"started_at": other.last_active_at, "ended_at": other.last_active_at}
        MemorySummary.objects.create(customer=customer, session=other, text="Asked about a parcel", **times)
        copy(Ticket, rows["ticket"], order=copy(Order, rows["order"], number=f"more-{n}"))
    settle()
    assert query_counts(client, paths) == few


def copy(model, original, **changes):
    row = model.objects.get(pk=original.pk)
    for name, value in {"pk": None, **changes}.items():
        setattr(row, name, value)
    row.save()
    return row


def multiply(memory, times):
    """In SQL, because the ORM would take half a minute."""
    same = ", ".join(f'"{field.column}"' for field in UserMemory._meta.fields if field.name not in ("id", "key"))
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %s) "
            f"INSERT INTO user_memory (key, {same}) "
            f"SELECT 'self.likes.thing' || n, {same} FROM numbers, user_memory WHERE id = %s",
            [times, memory.pk],
        )
