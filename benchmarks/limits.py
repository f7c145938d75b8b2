"""What each large input costs at a usual size and at ten times that, and what a refusal costs, in CPU time.

python -m benchmarks.limits
python -m config.services benchmarks.limits      on PostgreSQL and Redis; the database's own time is then not counted
"""

import json
import os
import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.test.utils import setup_databases, setup_test_environment  # noqa: E402
from rest_framework.test import APIClient  # noqa: E402

from benchmarks import chatter  # noqa: E402
from config import startup  # noqa: E402
from customers import api_tokens  # noqa: E402
from shop.articles import importing, library  # noqa: E402
from shop.articles.formats import Draft  # noqa: E402
from shop.articles.models import Article  # noqa: E402

Work = Callable[[], object]


def seconds(work: Work) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def post(path: str, body: Any, status: int = 200) -> Work:
    client, text = APIClient(headers={"Authorization": f"Bearer {api_tokens.issue('service')}"}), json.dumps(body)

    def send() -> None:
        answer = client.post(f"/api/v1{path}", text, content_type="application/json")
        assert answer.status_code == status, answer.content[:300]
        assert len(answer.content) < 20_000, f"{path} answered with {len(answer.content)} bytes"

    return send


def history(size: int, in_a_session: int) -> Work:
    return post(f"/customers/{uuid.uuid4().hex}/history", chatter.history(size, in_a_session))


def orders(size: int) -> Work:
    return post("/orders", [order for _ in range(size // 3) for order in chatter.orders_of(uuid.uuid4().hex)])


def articles(size: int) -> Work:
    Article.objects.all().delete()
    drafts = [Draft(f"Question {n}", text) for n, text in zip(range(size), chatter.messages(), strict=False)]
    return partial(importing.store, {"faq.csv": drafts})


def question(size: int) -> Work:
    """Checking that a library of this size is up to date, as each question does."""
    articles(size)()
    while len(library.current().ids) != 2 * size:
        time.sleep(0.1)
    return lambda: [library.current() for _ in range(100)]


GROWTH: dict[str, tuple[int, Callable[[int], Work]]] = {
    "history, 50 messages a session": (500, partial(history, in_a_session=50)),
    "history, all in one session": (500, partial(history, in_a_session=50_000)),
    "history, a session for each message": (50, partial(history, in_a_session=1)),
    "orders": (150, orders),
    "articles imported": (450, articles),
    "articles, 100 checks of the library": (450, question),
}
REFUSALS = {
    "100,000 empty messages": ("/customers/x/history", {"sessions": [{"messages": [{}] * 100_000}]}),
    "50,000 empty messages": ("/customers/x/history", {"sessions": [{"messages": [{}] * 50_000}]}),
    "100,000 empty sessions": ("/customers/x/history", {"sessions": [{}] * 100_000}),
    "100,000 empty orders": ("/orders", [{}] * 100_000),
    "5,000 orders of 100 empty items": ("/orders", [{"items": [{}] * 100}] * 5000),
}

if __name__ == "__main__":
    setup_test_environment()
    setup_databases(0, interactive=False, serialized_aliases=())
    startup.load_models()
    for name, (size, prepare) in GROWTH.items():
        prepare(9)()
        usual, tenfold = seconds(prepare(size)), seconds(prepare(size * 10))
        print(f"{name}: {size} in {usual:.2f} s, {size * 10} in {tenfold:.2f} s: {tenfold / usual:.1f} x", flush=True)
    for name, (path, body) in REFUSALS.items():
        print(f"{name}: refused in {seconds(post(path, body, 400)) * 1000:.0f} ms", flush=True)
