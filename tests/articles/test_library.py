import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from language import lexical
from shop.articles import importing, library, tasks
from shop.articles.formats import Draft
from shop.articles.models import Article
from shop.articles.search import search
from tests.embedding_endpoint import embedding_endpoint
from tests.live import wait_for


def titles(question):
    return [hit.title for hit in search(question, language="en")]


@pytest.fixture
def read(monkeypatch):
    """The texts that are split into terms."""
    texts = []
    monkeypatch.setattr(lexical, "terms", lambda text, terms=lexical.terms: texts.append(text) or terms(text))
    return texts


def test_only_what_changed_is_read_again(db, settle, read):
    wrapping, hours, _ = (
        Article.objects.create(title=title, body="Yes.") for title in ("Wrapping", "Hours", "Postage")
    )
    settle()
    library.current()
    hours.body = "Nine to five."
    hours.save()
    wrapping.delete()
    read.clear()
    assert library.current().embedded.tolist() == [True, True, False, False]
    settle()
    assert library.current().embedded.all()
    assert read == ["Hours\n", "Hours\nNine to five."]
    assert (titles("nine to five"), titles("postage"), titles("wrapping")) == (["Hours"], ["Postage"], [])


def test_a_large_library_is_updated_once_while_its_old_copy_answers(transactional_db, monkeypatch):
    Article.objects.create(title="Postage", body="It is free.")
    library.current()
    monkeypatch.setattr(library, "LARGE", 1)
    may_read, readings = threading.Event(), []

    def slowly(text, terms=lexical.terms):
        if text == "Wrapping\n":
            readings.append(text)
            may_read.wait(60)
        return terms(text)

    def ask(question):
        try:
            return titles(question)
        finally:
            connection.close()

    monkeypatch.setattr(lexical, "terms", slowly)
    Article.objects.create(title="Wrapping", body="In paper.")
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(ask, ["postage", "wrapping"] * 5)) == [["Postage"], []] * 5
    may_read.set()
    wait_for(lambda: titles("wrapping") == ["Wrapping"])
    assert len(readings) == 1


def test_an_import_that_is_cut_off_keeps_its_first_batches_and_is_finished_by_running_it_again(db, monkeypatch):
    pages, batches = {"faq.md": [Draft(f"Question {number}", "Yes.") for number in range(120)]}, iter(range(2))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(tasks.embed_passages, "enqueue", lambda: next(batches))
        importing.store(pages)
    assert Article.objects.count() == 2 * importing.BATCH
    assert importing.store(pages) == importing.Tally(added=20, unchanged=100)


def test_articles_are_indexed_again_when_a_remote_model_changes_size(db, settings, settle):
    with embedding_endpoint(settings) as endpoint:
        Article.objects.create(title="Postage", body="It is free.")
        settle()
        endpoint.letters = "aeiopst"
        assert titles("postage") == titles("free postage") == ["Postage"]
        assert tasks.unembedded().count() == 2
        tasks.catch_up()
        settle()
        assert library.current().embedded.all()
        assert titles("postage") == ["Postage"]
