import pytest

from chat.understanding import pins
from chat.understanding.models import Pin
from customers.holdings import registry
from sessions_app import messages
from shop.articles.models import Article

QUESTION = "Can I leave my old mattress with the driver?"


@pytest.fixture
def article(db):
    return Article.objects.create(title="Recycling", body="We take old furniture away.", language="en")


@pytest.mark.parametrize(
    ("pinned", "asked", "found"),
    [
        (QUESTION, "can i leave my old mattress with the DRIVER", True),
        (QUESTION, "Could I leave the old mattress with your driver?", True),
        (QUESTION, "Can I leave a tip with the driver?", False),
        (QUESTION, "?!", False),
        ("旧床垫可以让师傅带走吗", "旧床垫能让师傅带走吗？", True),
        ("旧床垫可以让师傅带走吗", "床垫可以让师傅安装吗", False),
    ],
)
def test_a_pin_reaches_rewordings_and_no_other_question(article, pinned, asked, found):
    pin = Pin.objects.create(text=pinned, article=article)
    assert pins.find(asked) == (pin if found else None)


def test_with_no_embedding_model_a_pin_holds_for_its_own_wording(article, settings):
    settings.EMBEDDING_MODEL = "none"
    Pin.objects.create(text=QUESTION, article=article)
    assert pins.find(QUESTION.lower()).article_id == article.pk
    assert pins.find("Can I leave my old sofa with the driver?") is None


def test_the_newest_pin_wins_and_costs_one_query(article, django_assert_num_queries):
    Pin.objects.create(text=QUESTION, article=article)
    assert pins.find(QUESTION).article_id == article.pk
    Pin.objects.create(text=QUESTION.upper())
    assert pins.find(QUESTION).article_id is None
    with django_assert_num_queries(1):
        pins.find("Could I leave the old mattress with your driver?")


def test_a_pin_rests_while_its_article_is_unpublished_and_goes_with_its_customer(article, session):
    Pin.objects.create(text=QUESTION, article=article, message=messages.append(session, "customer", QUESTION))
    for published in (False, True):
        Article.objects.update(published=published)
        assert bool(pins.find(QUESTION)) == published
    holding = registry.holdings[Pin]
    holding.remove(holding.rows(session.customer_id))
    assert pins.find(QUESTION) is None
