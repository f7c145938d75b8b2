"""The cost of a turn with no model, through the API's views, beside the cost of embedding its message.

python -m benchmarks.turns [--late]
python -m config.services benchmarks.turns [--crowd]      on PostgreSQL and Redis; --crowd adds a million memories
"""

import argparse
import os
import time
import uuid
from collections.abc import Callable
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
os.environ["MESSAGES_PER_MINUTE"] = "1000000"
django.setup()

from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402
from rest_framework.test import APIClient  # noqa: E402

from benchmarks import chatter  # noqa: E402
from config import demo, startup  # noqa: E402
from customers import api_tokens, identity  # noqa: E402
from customers.models import Customer  # noqa: E402
from jobs.models import Job  # noqa: E402
from jobs.queue import run_here  # noqa: E402
from language import embeddings  # noqa: E402
from memory.models import UserMemory  # noqa: E402

MEMORIES_EACH = 100
said = chatter.messages()


def client(role: str, customer: Customer | None = None) -> APIClient:
    return APIClient(
        headers={"Authorization": f"Bearer {api_tokens.issue(role, customer=customer)}", "Host": "localhost"}
    )


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def run_jobs() -> None:
    while row := Job.objects.claimable().first():
        run_here(row)


class Chat:
    def __init__(self, customer: Customer | None = None) -> None:
        customer = customer or identity.enrol(uuid.uuid4().hex[:10])
        client("service").post("/api/v1/orders", chatter.orders_of(customer.external_id))
        self.api = client("customer", customer)
        self.url = f"/api/v1/sessions/{self.api.post('/api/v1/sessions', {}).json()['id']}/messages"

    def say(self, text: str) -> float:
        """Background work is done between turns, and is not timed."""
        began = time.perf_counter()
        response = self.api.post(self.url, {"text": text, "client_id": uuid.uuid4().hex})
        took = (time.perf_counter() - began) * 1000
        assert response.json()["reply"], response.content
        run_jobs()
        return took


def against_embedding(chats: list[Chat]) -> tuple[float, float]:
    turns, alone = [], []
    for chat in chats:
        for _ in chatter.LINES:
            text = next(said)
            alone.append(milliseconds(lambda: embeddings.embed([text])))  # noqa: B023
            turns.append(chat.say(text))
    return median(turns), median(alone)


def late_against_early() -> tuple[float, float]:
    """The same messages go in turn to a session that has had 500 turns and to ones that have had four."""
    long = Chat()
    for _ in range(499):
        long.say(next(said))
    late, early = [], []
    for _ in range(48):
        short, texts = Chat(), [next(said) for _ in range(5)]
        for chat, times in ((short, early), (long, late)):
            embeddings.forget_cached()
            times.append([chat.say(text) for text in texts][-1])
    return median(late), median(early)


def many_orders_against_few() -> tuple[float, float]:
    buyer = identity.enrol("wholesaler")
    [model, *_] = chatter.orders_of(buyer.external_id)
    older = [model | {"id": f"W{number:06}", "placed_at": "2024-01-01T00:00:00Z"} for number in range(5000)]
    client("service").post("/api/v1/orders", older)
    assert buyer.orders.count() == len(older)
    times: dict[Chat, list[float]] = {Chat(buyer): [], Chat(): []}
    for _ in range(48):
        text = next(said)
        for chat, taken in times.items():
            embeddings.forget_cached()
            taken.append(chat.say(text))
    many, few = map(median, times.values())
    return many, few


def database_bytes() -> int:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM FULL")
            cursor.execute("SELECT pg_database_size(current_database())")
        else:
            cursor.execute("VACUUM")
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()")
        return cursor.fetchone()[0]


def grow_crowd(to: int) -> list[Customer]:
    """Customers with a hundred memories each: copies of one real row, under other keys and with synthetic vectors."""
    known = Customer.objects.filter(external_id__startswith="crowd").count()
    added = Customer.objects.bulk_create(Customer(external_id=f"crowd{number}") for number in range(known, to))
    varied = {
        "user_id": "customer",
        "key": "'self.likes.thing_' || n",
        "value": "'thing ' || n",
        "text": "'likes thing ' || n",
        "source_message_id": "NULL",
        "vector": "vectors.v",
    }
    columns = [field.column for field in UserMemory._meta.concrete_fields if not field.primary_key]
    values = ", ".join(varied.get(column, f"model.{column}") for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""WITH vectors AS MATERIALIZED (
                    SELECT n, l2_normalize(array_agg(random() - 0.5)::vector) v
                    FROM generate_series(1, %s) n, generate_series(1, 384) GROUP BY n)
                INSERT INTO user_memory ({", ".join(columns)}) SELECT {values}
                FROM unnest(%s::bigint[]) customer, vectors,
                     (SELECT * FROM user_memory WHERE key = 'self.budget' LIMIT 1) model""",
            [MEMORIES_EACH, [customer.pk for customer in added]],
        )
        cursor.execute("ANALYZE")
        cursor.execute("CHECKPOINT")
    return added


def crowd() -> None:
    """The two sizes cannot exist at once, so each is measured beside the embedding, which should not change."""
    ratios = []
    for size in (100, 10_000):
        turn, alone = against_embedding([Chat(customer) for customer in grow_crowd(size)[:20]])
        ratios.append(turn / alone)
        print(f"{size} customers, {UserMemory.objects.count()} memories: {turn:.1f} ms, embedding {alone:.1f} ms")
    print(f"large against small: {ratios[1] / ratios[0]:.2f} x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crowd", action="store_true")
    parser.add_argument("--late", action="store_true", help="also compares turn 500 with turn 5")
    options = parser.parse_args()
    call_command("migrate", verbosity=0)
    startup.load_models()
    demo.load()
    against_embedding([Chat(), Chat()])  # patterns and dictionaries load on first use
    chats = [Chat() for _ in range(25)]
    before = database_bytes()
    turn, alone = against_embedding(chats)
    print(f"stored for each turn: {(database_bytes() - before) / len(chats) / len(chatter.LINES) / 1000:.1f} kB")
    print(f"a turn: {turn:.1f} ms; embedding its message: {alone:.1f} ms; {turn / alone:.2f} x")
    many, few = many_orders_against_few()
    print(f"5,000 orders: {many:.1f} ms; a few: {few:.1f} ms; {many / few:.2f} x")
    if options.late:
        late, early = late_against_early()
        print(f"past turn 500: {late:.1f} ms; turn 5: {early:.1f} ms; {late / early:.2f} x")
    if options.crowd:
        crowd()
