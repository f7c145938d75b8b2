from django.db import connection
from django.test.utils import CaptureQueriesContext

from shop.articles.models import Article
from tests.assistant.conftest import Shopper


def test_a_read_is_retried(shopper, flaky_shop):
    flaky_shop.failures = 2

    assert "ZT7700112233" in shopper.say("where are my boots").text
    assert flaky_shop.reads == 3


def test_an_outage_is_admitted_and_the_task_goes_on_afterwards(shopper, flaky_shop):
    flaky_shop.failures = 3
    reply = shopper.say("return the speaker")
    assert "can't reach" in reply.text and "can't find" not in reply.text

    shopper.say("yes")
    assert (shopper.state.stop_reason, shopper.state.attempts, shopper.tickets) == ("need_confirmation", 0, [])


def test_repeated_failures_offer_a_person(shopper, flaky_shop):
    flaky_shop.failures = 99
    shopper.say("where are my boots")

    assert "person" in shopper.say("yes").text
    assert shopper.state.stop_reason == "too_many_failures"
    shopper.say("yes")
    assert shopper.session.handoff_reason == "too_many_failures"


def test_a_write_that_fails_can_be_confirmed_again(shopper, flaky_shop):
    shopper.say("return the speaker")
    flaky_shop.failures = 1

    assert "confirm again" in shopper.say("yes").text
    assert shopper.tickets == []
    shopper.say("yes")
    assert len(shopper.tickets) == 1


def test_an_article_is_cited_and_a_follow_up_keeps_its_topic(shopper, settle):
    Article.objects.create(title="How much is express delivery?", body="Express delivery costs $9.")
    abroad = Article.objects.create(title="How much is express delivery to Norway?", body="It costs $25.")
    Article.objects.create(title="Do you have a store in Norway?", body="Yes, in Bergen.")
    settle()

    assert "$9" in shopper.say("how much is express delivery?").text
    assert shopper.say("and to Norway?").extras["sources"] == [{"id": abroad.pk, "title": abroad.title}]


def test_a_question_that_no_article_answers_is_noted_for_staff(shopper):
    reply = shopper.say("do you offer gift wrapping?")

    assert reply.extras["unanswered"] and "sources" not in reply.extras


def test_a_turn_makes_as_many_queries_with_forty_orders_as_with_four(db):
    def queries(shopper):
        shopper.say("where are my boots")
        with CaptureQueriesContext(connection) as captured:
            shopper.say("I want a refund for order {speaker}")
        return len(captured)

    few = Shopper()
    many = Shopper(orders=few.dialogue.orders | {f"old{n}": few.dialogue.orders["blender"] for n in range(36)})
    queries(Shopper())

    assert queries(few) == queries(many)
