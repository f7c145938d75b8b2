import uuid
from dataclasses import replace

import pytest
from django.core.cache import caches

from chat.conversation import answer_pending
from chat.engine import Step, progress
from chat.turn import greet
from memory import editing
from memory.models import UserMemory
from sessions_app import lifecycle, messages, transitions
from sessions_app.models import SessionState, Transition
from shop.models import Order, ShopRules
from tests.assistant.conftest import Shopper


def confirm_action(reply):
    return next(button["action"] for button in reply.extras["buttons"] if button["style"] == "confirm")


def test_a_refund_goes_through_every_step_and_each_is_logged_with_its_cause(shopper):
    for text in ("I want a refund", "{speaker}", "yes"):
        shopper.say(text)

    log = Transition.objects.filter(session=shopper.session).order_by("version")
    assert [(each.changes["steps"], each.cause) for each in log] == [
        (["waiting_for_order_id"], "Start"),
        (
            ["ready_to_check_order", "ready_to_check_policy", "prepare_ticket", "waiting_for_confirmation"],
            "Amend",
        ),
        (["ticket_created"], "Confirm"),
    ]
    assert log[1].changes["ticket_draft"]["order_id"] == shopper.numbers["speaker"]
    assert f"#{shopper.tickets[0].pk}" in shopper.state.final_summary


@pytest.mark.parametrize("step", ["ready_to_check_order", "ready_to_check_policy", "prepare_ticket"])
@pytest.mark.parametrize("new_session", [False, True])
def test_a_refund_resumes_from_any_step(shopper, step, new_session):
    stopped = progress.move(Step(shopper.state), step, intent="refund", order_id=shopper.numbers["speaker"]).state
    transitions.save(shopper.session, stopped, "cut off")
    if new_session:
        shopper.session = lifecycle.open_session(shopper.customer)

    shopper.say("let's continue")
    assert (shopper.state.stop_reason, shopper.tickets) == ("need_confirmation", [])
    shopper.say("yes")
    assert [ticket.order for ticket in shopper.tickets] == [shopper.order("speaker")]


def test_the_button_of_a_corrected_proposal_does_nothing(shopper):
    old = confirm_action(shopper.say("cancel the sweater"))
    new = confirm_action(shopper.say("no, I meant the boots"))

    assert "out of date" in shopper.say("Confirm", old).text
    assert (shopper.order("sweater").status, shopper.tickets) == ("pending", [])
    shopper.say("Confirm", new)
    assert [ticket.order for ticket in shopper.tickets] == [shopper.order("boots")]


@pytest.mark.parametrize(
    ("doubt", "nod", "yes"),
    [
        ("hold on", "ok thanks", "yes"),
        ("hmm no, fat fingers", "alright", "ok cancel it"),
        ("等一下", "好的", "确认"),
        ("别，手抖了", "嗯嗯", "好的，取消吧"),
    ],
)
def test_after_a_doubt_a_mere_nod_is_not_consent(shopper, doubt, nod, yes):
    for text in ("cancel the sweater", doubt, nod, nod):
        shopper.say(text)
    assert shopper.order("sweater").status == "pending"
    shopper.say(yes)
    assert shopper.order("sweater").status == "cancelled"


def test_a_no_that_led_to_the_proposal_is_no_doubt_about_it(shopper):
    for text in ("cancel the boots", "no, I meant the sweater", "ok"):
        shopper.say(text)
    assert shopper.order("sweater").status == "cancelled"


def test_a_yes_sent_before_the_proposal_was_shown_is_not_consent(shopper):
    for text in ("cancel the sweater", "yes"):
        messages.append(shopper.session, "customer", text, client_id=uuid.uuid4().hex, pending=True)
    answer_pending(shopper.session)

    assert (shopper.order("sweater").status, shopper.state.stop_reason) == ("pending", "need_confirmation")


def test_an_order_that_shipped_meanwhile_is_proposed_again_on_its_new_terms(shopper):
    shopper.say("cancel the sweater")
    Order.objects.filter(pk=shopper.order("sweater").pk).update(status="shipped")

    assert "has changed" in shopper.say("yes").text
    assert (shopper.state.proposal.outcome, shopper.tickets) == ("ticket", [])


def test_a_confirmation_that_runs_twice_makes_one_ticket(shopper):
    shopper.say("I want to complain: the box was soaked through")
    proposed = shopper.state
    shopper.say("yes")
    transitions.save(shopper.session, replace(proposed, version=shopper.state.version), "as if the reply was lost")
    shopper.say("yes")

    assert [ticket.kind for ticket in shopper.tickets] == ["complaint"]


def test_anger_is_noted_and_raises_the_tickets_priority(shopper):
    shopper.say("you people are useless, refund the speaker")
    shopper.say("yes")

    shopper.session.refresh_from_db()
    assert (shopper.session.mood, shopper.tickets[0].priority) == ("angry", "high")


def test_the_return_window_is_the_shops_own(shopper):
    ShopRules.objects.create(return_window_days=45)

    assert "45-day" in shopper.say("return the blender").text
    assert shopper.state.stop_reason == "need_confirmation"


def test_the_welcome_offers_the_unfinished_task_and_its_button_resumes_it(shopper):
    shopper.say("return the speaker")
    shopper.session = lifecycle.open_session(shopper.customer)

    greeting = greet(shopper.session)
    assert "Welcome back" in greeting.text and "Bluetooth speaker" in greeting.text
    shopper.say("Carry on", greeting.extras["buttons"][0]["action"])
    assert (shopper.state.stop_reason, shopper.tickets) == ("need_confirmation", [])


def test_the_orders_card_is_shown_once_and_the_buttons_every_time(shopper):
    first, again = shopper.say("return the speaker"), shopper.say("do you sell bicycles?")

    assert [card["id"] for card in first.extras["cards"]] == [shopper.numbers["speaker"]]
    assert "cards" not in again.extras
    assert confirm_action(again) == confirm_action(first)


@pytest.mark.parametrize(
    ("answer", "consents"),
    [
        ("yes, size 43", True),
        ("yes please, exchange the speaker for a 43", True),
        ("correct, order {speaker}", True),
        ("对，换成43码", True),
        ("好的，就是这个音箱", True),
        ("yes, size 44", False),
        ("yes, size 43.5", False),
        ("yes, order {blender}", False),
        ("yes, the blender", False),
        ("yes, but the speaker", False),
        ("yes, size 43?", False),
        ("great speaker", False),
        ("exchange the speaker", False),
        ("size 43", False),
        ("是音箱", False),
    ],
)
def test_a_yes_may_repeat_the_proposal_but_not_differ_from_it(shopper, answer, consents):
    shopper.say("exchange the speaker for size 43")
    shopper.say(answer)

    assert [ticket.kind for ticket in shopper.tickets] == ["exchange"] * consents


def test_a_proposal_stored_by_the_first_release_can_be_confirmed(shopper):
    number = shopper.numbers["speaker"]
    proposal = {
        "id": "5d41402abc4b2a76b971",
        "intent": "refund",
        "order_id": number,
        "details": {},
        "outcome": "ticket",
    }
    stored = {"status": "after_sale", "phase": "confirming", "intent": "refund", "order_id": number}
    stored |= {"current_step": "waiting_for_confirmation", "question": "confirmation", "proposal": proposal}
    shopper.say("hello")
    SessionState.objects.update(data=stored | {"version": shopper.state.version})
    caches["default"].clear()
    shopper.say("yes")

    assert [(ticket.order.number, str(ticket.amount)) for ticket in shopper.tickets] == [(number, "59.00")]


def test_a_size_corrected_on_the_memory_page_voids_the_proposal(db):
    shopper = Shopper("sandals")
    shopper.say("My shoe size is 41")
    shopper.say("exchange the sandals for my size")
    editing.correct(UserMemory.objects.get(), "42", None)

    assert "42" in shopper.say("yes").text
    assert shopper.tickets == []


def test_a_failure_after_the_change_does_not_say_to_try_again(shopper, monkeypatch):
    shopper.say("cancel the sweater")
    with monkeypatch.context() as patch:
        patch.setattr("chat.reply.word", lambda *_: 1 / 0)
        assert "went through" in shopper.say("yes").text

    assert (shopper.order("sweater").status, shopper.state.proposal) == ("cancelled", None)
