"""The index follows the database, whoever changes it, with or without a model."""

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models.functions import Length
from django.utils import timezone

from chat.guest_merge import merge_guest
from customers import identity
from customers.identity import CustomerGone
from customers.models import Customer
from language import embeddings
from memory import editing
from memory.models import UserMemory
from memory.recall import indexing, snapshots, tasks
from memory.recall.models import MessageVector
from memory.recall.search import recall
from sessions_app.models import Message
from tests.embedding_endpoint import embedding_endpoint

KETTLE, SCARF, IN_CHINESE = "The kettle arrived dented", "The scarf is too short", "水壶收到的时候瘪了"


def test_a_message_is_found_by_words_at_once_and_by_meaning_after_the_job(past, found, settle):
    past(KETTLE)
    assert (found("kettle"), found(IN_CHINESE)) == ([KETTLE], [])
    settle()
    assert found(IN_CHINESE) == [KETTLE]


def test_an_index_kept_up_step_by_step_equals_one_read_afresh(past, customer, settle, make_customer):
    def ranking():
        return sorted((r.kind, r.id, r.score) for r in recall(customer, "Where is the kettle?", k=50, floor=False))

    guest = make_customer(is_guest=True)
    past("A guest's kettle", whose=guest)
    steps = [
        lambda: past(KETTLE, "I live in Ghent", days_ago=3),
        settle,
        lambda: past(SCARF, "I live in Lyon now"),
        settle,
        lambda: merge_guest(guest, customer),
        lambda: Message.objects.filter(text=KETTLE).delete(),
    ]
    for step in steps:
        before = ranking()
        step()
        kept_up = ranking()
        snapshots.forget_all()
        assert before != kept_up == ranking()


def test_a_warm_recall_makes_two_queries(past, found, settle, django_assert_num_queries):
    past(KETTLE)
    settle()
    found("kettle")
    with django_assert_num_queries(2):
        assert found("kettle") == [KETTLE]


def test_vectors_are_filled_in_once_there_is_a_model(past, found, settle, settings):
    model, settings.EMBEDDING_MODEL = settings.EMBEDDING_MODEL, "none"
    past(KETTLE)
    settle()
    assert (found("kettle"), found(IN_CHINESE)) == ([KETTLE], [])
    with pytest.raises(CommandError, match="EMBEDDING_MODEL"):
        call_command("reindex")
    settings.EMBEDDING_MODEL = model
    tasks.catch_up()
    settle()
    assert found(IN_CHINESE) == [KETTLE]


def test_recall_works_throughout_a_change_to_a_model_of_another_size(
    past, found, customer, settle, settings, monkeypatch
):
    past(KETTLE, SCARF, "My shoe size is 42")
    settle()
    monkeypatch.setattr(indexing, "BATCH", 1)
    with embedding_endpoint(settings):
        assert list(indexing.customers_behind()) == [customer.pk]
        assert found("dented kettle")[0] == KETTLE
        indexing.advance(customer.pk)
        assert KETTLE in found("dented kettle")
        call_command("reindex")
        assert found("dented kettle")[0] == KETTLE
        assert not indexing.customers_behind()
    assert {len(row.vector) for row in [*MessageVector.objects.all(), *UserMemory.objects.all()]} == {26}


def test_nothing_is_written_for_a_customer_erased_during_the_embedding(past, customer, monkeypatch):
    def erase_meanwhile(texts, embed=embeddings.embed, **options):
        Customer.objects.update(erasing_since=timezone.now())
        return embed(texts, **options)

    past(KETTLE)
    monkeypatch.setattr(embeddings, "embed", erase_meanwhile)
    with pytest.raises(CustomerGone):
        indexing.advance(customer.pk)
    assert not MessageVector.objects.exists()


def test_switching_memory_off_deletes_the_vectors_and_makes_no_more(past, customer, settle):
    past(KETTLE)
    settle()
    identity.switch_memory(customer, on=False, actor=None)
    past(SCARF)
    settle()
    assert not MessageVector.objects.exists()


def test_a_deleted_fact_takes_the_vector_of_its_message_with_it(past, settle):
    past("My favourite colour is ochre", KETTLE)
    settle()
    editing.delete(UserMemory.objects.get(value="ochre"), None)
    settle()
    assert list(MessageVector.objects.values_list("message__text", flat=True)) == [KETTLE]


def test_a_process_keeps_a_bounded_number_of_rows(past, customer, make_customer, settings):
    settings.RECALL_CACHE_ROWS, settings.RECALL_MESSAGES = 10, 2
    past(KETTLE, SCARF, "Third")
    first = snapshots.of(customer)
    assert len(first.corpus) == 2
    assert snapshots.of(customer) is first
    snapshots.of(make_customer())
    assert snapshots.of(customer) is not first


def test_vectors_take_two_bytes_a_number_on_sqlite_and_older_forms_are_still_read(past, settle):
    past("I live in Ghent")
    settle()
    field, vector = UserMemory._meta.get_field("vector"), UserMemory.objects.get().vector
    assert np.array_equal(np.float32(vector), np.float16(vector))
    for stored in (np.asarray(vector, dtype="<f4").tobytes(), str([float(each) for each in vector])):
        assert np.allclose(field.from_db_value(stored, None, connection), vector)
    if connection.vendor == "sqlite":
        assert UserMemory.objects.values_list(Length("vector"), flat=True).get() == 2 * len(vector) + 1
