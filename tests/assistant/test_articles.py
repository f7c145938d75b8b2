"""Which help article a customer is quoted, and when none is."""

import pytest

from shop.articles.models import Article
from tests.assistant.conftest import Shopper

PAGES = {
    "Sending things back": "You have 21 days to return anything that is unused.",
    "Return postage": "If you change your mind, you pay for the return postage. A label costs $4.",
    "Broken in the post": "Send us a photo. We replace it, and we pay the postage.",
    "How much is delivery?": "Delivery costs $6.",
    "Engraving": "Yes. We engrave up to 20 letters for $9.",
    "Teachers' discount": "Yes, teachers get 10% off.",
    "运费多少钱？": "每单运费 8 元。",
    "刻字服务": "可以刻字，最多 20 个字，每件 30 元。",
    "旧手表回收": "可以。寄回旧手表，我们负责回收。",
}


@pytest.fixture
def pages(db, settle):
    articles = {title: Article.objects.create(title=title, body=body) for title, body in PAGES.items()}
    settle()
    return articles


def cited(*questions):
    """The titles in the reply to the last of a new customer's questions."""
    shopper = Shopper("boots")
    *_, reply = map(shopper.say, questions)
    return [source["title"] for source in reply.extras.get("sources", [])]


def fix(agent, question, article):
    """Staff correct the reply that an earlier customer got."""
    reply = Shopper("boots").say(question)
    form = {"text": question, "subject": "self", "article": article}
    assert agent.post(f"/admin/fix/{reply.pk}/", form).status_code == 302


def test_a_follow_up_stays_on_its_topic(pages):
    assert cited("how many days do I have to return things?", "and who pays for that?") == ["Return postage"]
    assert cited("do you do engraving?", "how much?") == ["Engraving"]
    assert cited("你们有刻字服务吗", "多少钱") == ["刻字服务"]


def test_a_follow_up_that_its_topic_does_not_answer_finds_nothing(pages):
    assert cited("do you do engraving?", "how long does that take?") == []
    assert cited("do you do engraving?", "and do you do embroidery?") == []
    assert cited("你们有清洗服务吗", "多少钱") == []


def test_a_question_on_another_subject_leaves_the_topic(pages):
    assert cited("do you do engraving?", "and how much is delivery?") == ["How much is delivery?"]
    assert cited("你们有刻字服务吗", "那运费多少钱") == ["运费多少钱？"]


def test_a_shared_word_is_not_an_answer(pages):
    assert cited("is there a discount for teachers?") == ["Teachers' discount"]
    assert cited("is there a discount for pensioners?") == []
    assert cited("旧手表可以回收吗") == ["旧手表回收"]
    assert cited("旧电池可以回收吗") == []


def test_an_article_that_staff_pinned_answers_the_next_customer_and_their_follow_up(pages, staff):
    question = "Can you put my wife's initials on it?"
    assert cited(question) == []

    fix(staff("support"), question, pages["Engraving"].pk)

    assert cited(question) == cited(question, "how much is that?") == ["Engraving"]


def test_when_staff_say_that_no_article_fits_the_next_customer_is_quoted_none(pages, staff):
    question = "Do retired teachers get the discount?"
    assert cited(question) == ["Teachers' discount"]

    fix(staff("support"), question, "none")

    reply = Shopper("boots").say(question)
    assert reply.extras["unanswered"] and "sources" not in reply.extras and "10%" not in reply.text
