import pytest
from django.db import connection

from language import embeddings
from shop import hnsw
from shop.articles import demo, nearest, tasks
from shop.articles.models import Article
from shop.articles.search import follow_up, likeliest, search
from tests.embedding_endpoint import embedding_endpoint


@pytest.fixture
def wrapping(db):
    Article.objects.create(title="Opening hours", body="Our staff work from nine to five.")
    return Article.objects.create(title="Do you wrap gifts?", body="Yes, in recycled paper.")


def titles(question, language="en"):
    return [hit.title for hit in search(question, language=language)]


def test_the_demo_answers_in_the_language_asked_and_admits_what_it_does_not_know(settle):
    demo.load()
    settle()
    assert "PayPal" in search("Is PayPal accepted?", language="en")[0].answer
    assert "3 到 5 个工作日" in search("钱什么时候退回来", language="zh")[0].answer
    assert "99 元" in search("運費怎麼算", language="zh")[0].answer
    assert titles("How do I boil an egg?") == titles("红烧肉怎么做", "zh") == titles("???") == []


def test_of_two_related_articles_the_one_whose_title_fits_is_quoted(settle):
    demo.load()
    settle()
    asked = "How long have I got to send my coat back?"
    window = search(asked, language="en")[0]
    assert "7 days" in window.answer and "return" in window.title
    assert (
        follow_up("and is the postage mine to pay?", asked, window.article_id).title == "Who pays for return shipping?"
    )


def test_staff_are_shown_an_article_that_is_too_far_to_quote(wrapping, settle):
    settle()
    assert titles("Do you sell gift vouchers?") == []
    assert likeliest("Do you sell gift vouchers?", language="en")[0].title == wrapping.title


def test_loading_the_demo_again_keeps_edits(db):
    demo.load()
    count = Article.objects.update(body="Edited.")
    demo.load()
    assert Article.objects.filter(body="Edited.").count() == Article.objects.count() == count


def test_words_find_an_article_at_once_and_meaning_follows(wrapping, settle):
    assert titles("gift wrapping") == [wrapping.title]
    assert titles("你们包装礼物吗？", "zh") == []
    settle()
    assert titles("你们包装礼物吗？", "zh") == [wrapping.title]


def test_edits_and_withdrawals_show_in_the_next_search(wrapping, settle):
    settle()
    assert search("gift wrapping", language="en")[0].answer == "Yes, in recycled paper."
    wrapping.body = "Not this year."
    wrapping.save()
    assert search("gift wrapping", language="en")[0].answer == "Not this year."
    wrapping.published = False
    wrapping.save()
    assert titles("gift wrapping") == []


def test_a_long_article_is_answered_with_its_best_passage(settle):
    wool = "Wash wool by hand in cold water."
    filler = "Leather likes a little wax and a soft brush. " * 11
    Article.objects.create(title="Care guide", body=f"{filler}\n\n{wool}\n\n{filler}\n\n{filler}")
    settle()
    assert search("How should I wash a wool jumper?", language="en")[0].answer == wool


def test_a_model_of_another_size_takes_over_without_a_gap(wrapping, settle, settings):
    settle()
    with embedding_endpoint(settings):
        assert titles("gift wrapping")[0] == wrapping.title
        tasks.catch_up()
        settle()
        assert not tasks.unembedded().exists()
        assert titles("gift wrapping")[0] == wrapping.title


def test_postgresql_searches_through_hnsw_and_sqlite_in_process(wrapping, settle):
    settle()
    assert hnsw.available() == (connection.vendor == "postgresql")
    if hnsw.available():
        connection.cursor().execute("SET LOCAL enable_sort = off")
        assert "passages_by_meaning_384" in nearest.by_distance(embeddings.embed_one("gifts"))[:5].explain()
    assert titles("Can presents be wrapped?") == [wrapping.title]


def test_a_customer_can_open_a_cited_article_while_it_is_published(wrapping, api, customer, client):
    path = f"/api/v1/articles/{wrapping.pk}"
    assert api(customer).get(path).json()["body"] == wrapping.body
    assert client.get(path).status_code == 401
    Article.objects.update(published=False)
    assert api(customer).get(path).status_code == api(customer).get(path + "9" * 30).status_code == 404
