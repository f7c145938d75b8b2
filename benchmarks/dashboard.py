"""The staff's pages over many chats, all begun in the last 90 days.

python -m benchmarks.dashboard [--chats 100000]
python -m config.services benchmarks.dashboard      on PostgreSQL and Redis

A few hundred generated chats are digested by the product's own code. The rest are copies of those, written in bulk,
each with its messages and a parcel number of its own.
"""

import argparse
import os
import random
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from statistics import median
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.db.models import Model  # noqa: E402
from django.test import Client  # noqa: E402
from django.utils import timezone  # noqa: E402

from benchmarks import chatter  # noqa: E402
from chat.console import digests  # noqa: E402
from chat.console.models import ChatWords, Outcome, PoorAnswer  # noqa: E402
from customers.models import Customer  # noqa: E402
from sessions_app.models import Message, Session  # noqa: E402

ORIGINALS, TURNS = 300, 3
RESULTS = ["answered"] * 8 + ["done", "done", "asked", "asked", "chatted", "chatted", "not_understood"]
REPLIES = [
    "Your order left our warehouse on Tuesday and is with the carrier. The latest scan was at the local depot, and it "
    "should arrive within three working days. Is there anything else that I can help with?",
    "您的订单已于周二从仓库发出，目前正由快递公司运送，最新的物流记录显示已到达分拨中心，预计三个工作日内送达。还有什么可以帮您的吗？",
]
PAGES = {
    "dashboard, 7 days": "",
    "dashboard, 90 days": "?days=90",
    "the chats behind a figure": "sessions_app/session/?days=90&ended=abandoned",
    "answers to fix, last page": "questions/?page=99999",
    "inbox": "inbox/",
    "search, one match": "search/?q=zx777",
    "search, no match, Chinese": "search/?q=望远镜",
    "search, a common word": "search/?q=warehouse",
    "the list of all that match it": "sessions_app/session/?q=warehouse",
}
chance, said = random.Random(0), chatter.messages()


def insert(rows: list[dict[str, Any]], like: Model) -> None:
    """Copies of `like` with these columns changed. The ORM would take minutes."""
    fields = [field for field in like._meta.concrete_fields if field.attname in rows[0] or not field.primary_key]
    same = [field.get_db_prep_save(getattr(like, field.attname), connection) for field in fields]
    values = [
        [
            field.get_db_prep_save(row[field.attname], connection) if field.attname in row else value
            for field, value in zip(fields, same, strict=True)
        ]
        for row in rows
    ]
    columns, marks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {like._meta.db_table} ({columns}) VALUES ({marks})", values)


def original(number: int) -> Session:
    began = timezone.now() - timedelta(days=number % 90)
    customer = Customer.objects.create(external_id=f"original-{number}", name=f"Customer {number}")
    times = {"created_at": began, "started_at": began, "last_active_at": began, "ended_at": began}
    session = Session.objects.create(
        customer=customer, status="closed", rating=chance.choice([None, None, 4, 5]), **times
    )
    for _ in range(TURNS):
        asked = session.messages.create(customer=customer, role="customer", text=next(said))
        extras = {"result": (result := chance.choice(RESULTS)), "unanswered": result == "not_understood"}
        session.messages.create(
            customer=customer, role="assistant", text=chance.choice(REPLIES), reply_to=asked, extras=extras
        )
    return session


@transaction.atomic
def copy(session: Session, numbers: range) -> None:
    people = [{"id": 10**6 + number, "external_id": f"copy-{number}"} for number in numbers]
    chats = [{"id": uuid.uuid4(), "customer_id": person["id"]} for person in people]
    words = ChatWords.objects.get(session=session)
    insert(people, session.customer)
    insert(chats, session)
    insert([{"session_id": chat["id"]} for chat in chats], session.outcome)
    insert(
        [{"session_id": chat["id"], "text": f"{words.text}zx{n}q "} for chat, n in zip(chats, numbers, strict=True)],
        words,
    )
    for place, message in enumerate(session.messages.order_by("id")):
        ids = [10**6 + 2 * TURNS * number + place for number in numbers]
        links = [{"id": pk, "reply_to_id": pk - 1 if message.reply_to_id else None} for pk in ids]
        insert(
            [
                link | {"session_id": chat["id"], "customer_id": chat["customer_id"]}
                for link, chat in zip(links, chats, strict=True)
            ],
            message,
        )
        if poor := PoorAnswer.objects.filter(reply=message).first():
            insert([{"reply_id": pk, "wording": str(chance.randrange(5000))} for pk in ids], poor)


def milliseconds(action: Callable[[], object], times: int = 5) -> float:
    def once() -> float:
        began = time.perf_counter()
        action()
        return (time.perf_counter() - began) * 1000

    return median(once() for _ in range(times))


def load(client: Client, path: str) -> None:
    assert client.get(f"/admin/{path}").status_code == 200, path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=100_000)
    chats = parser.parse_args().chats
    call_command("migrate", verbosity=0)
    originals = [original(number) for number in range(ORIGINALS)]
    waiting = iter(originals)
    print(f"{milliseconds(lambda: digests.write(next(waiting).pk), ORIGINALS):7.1f} ms  digesting a chat")
    for place, session in enumerate(originals):
        copy(session, range(ORIGINALS + place, chats, ORIGINALS))
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have
    staff = Client(headers={"Host": "localhost"})
    staff.force_login(User.objects.create_superuser("benchmark"), "django.contrib.auth.backends.ModelBackend")
    for name, path in PAGES.items():
        print(f"{milliseconds(lambda path=path: load(staff, path)):7.1f} ms  {name}")
    print(f"{milliseconds(digests.stale().exists):7.1f} ms  the check for changed chats, once a minute")
    print(
        f"Medians, on {connection.vendor}, with {Outcome.objects.count()} chats and {Message.objects.count()} messages."
    )
