from statistics import median

from django.db import connection
from django.test.utils import CaptureQueriesContext

from language.embeddings.local import LocalModel

# Inside the test's transaction the session's cached copy is never fresh, which adds eight to a usual turn's 24.
USUAL_QUERIES, MOST_QUERIES = 32, 44
SHOES = {
    "id": "A1001",
    "status": "shipped",
    "placed_at": "2026-01-01T00:00:00Z",
    "currency": "GBP",
    "total": "64.00",
    "items": [{"name": "Trail shoes", "quantity": 1, "price": "64.00"}],
}


def test_a_turn_embeds_its_message_once_and_makes_a_fixed_number_of_queries(
    chat, api, settle, monkeypatch, django_capture_on_commit_callbacks
):
    api("service").post("/api/v1/orders", [SHOES | {"customer_id": chat.customer.external_id}])
    embedded, counts, encode = [], [], LocalModel.encode
    monkeypatch.setattr(LocalModel, "encode", lambda self, texts: embedded.extend(texts) or encode(self, texts))
    for number in range(1, 25):
        text = f"where are my shoes after {number} hours"
        with CaptureQueriesContext(connection) as queries, django_capture_on_commit_callbacks(execute=True):
            chat.say(text)
        counts.append(sum("SAVEPOINT" not in query["sql"] for query in queries))
        settle()
        assert embedded.count(text) == 1
    assert median(counts) <= USUAL_QUERIES and max(counts) <= MOST_QUERIES, counts
