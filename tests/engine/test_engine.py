from decimal import Decimal

import pytest

from chat import commands as c
from shop.items import Line
from shop.models import Order


def about(driver, key, *lines, **more):
    return c.Target({driver.numbers[key]: tuple(Line(*each) for each in lines)}, **more)


def confirm(driver):
    return driver.run(c.Confirm(driver.state.proposal.id))


def test_a_change_is_proposed_and_made_only_for_that_proposal(driver):
    driver.run(c.Start("cancel_order", about(driver, "sweater")))
    driver.run(c.Affirm())
    driver.run(c.Confirm("another"))
    assert driver.order("sweater").status == "pending"
    confirm(driver)
    assert driver.order("sweater").status == "cancelled"


def test_items_that_were_not_named_are_asked_for_with_a_picker(driver):
    assert "which_items" in driver.run(c.Start("refund", about(driver, "picnic")))
    assert len(driver.step.picker.lines) == 3

    driver.run(c.Amend(about(driver, "picnic", (1, 2))))
    assert (driver.state.proposal.items, driver.state.proposal.amount) == ((Line(1, 2),), Decimal("18.00"))
    confirm(driver)
    assert [(each["index"], each["quantity"]) for each in driver.tickets[0].items] == [(1, 2)]


def test_an_amendment_voids_the_proposal(driver):
    driver.run(c.Start("refund", about(driver, "picnic", (0, 1))))
    old = driver.state.proposal.id
    driver.run(c.Amend(about(driver, "picnic", (2, 1))))

    assert "remark_stale_button" in driver.run(c.Confirm(old))
    assert driver.tickets == []


def test_two_requests_are_taken_in_turn_after_the_question(driver):
    driver.run(
        c.Start("cancel_order", about(driver, "sweater")),
        c.Start("refund", about(driver, "speaker")),
        c.Start("track_order", about(driver, "boots")),
    )
    assert (driver.step.says[0].key, driver.state.proposal.intent) == ("whereabouts", "cancel_order")
    confirm(driver)
    assert driver.state.proposal.order_id == driver.numbers["speaker"]


@pytest.mark.parametrize("aside", [c.Remark("why"), c.AskPolicy("-"), c.Answer("-"), c.Recall(None)])
def test_after_an_aside_the_open_question_is_put_again(driver, aside):
    driver.run(c.Start("refund", about(driver, "speaker")))
    proposal = driver.state.proposal
    driver.run(aside)

    assert (driver.state.question, driver.state.proposal) == ("confirmation", proposal)


@pytest.mark.parametrize(
    ("task", "order", "question"),
    [("change_address", "sweater", "address"), ("refund", "picnic", "items"), ("refund", None, "order")],
)
def test_no_question_is_put_a_third_time(driver, task, order, question):
    driver.run(c.Start(task, about(driver, order) if order else c.Target()))
    asked = [driver.state.question]
    for _ in range(4):
        driver.run(c.Remark("unknown"))
        asked.append(driver.state.question)

    assert asked.count(question) == 2
    assert asked[2] == "person"


def test_a_fault_brings_a_choice_and_no_proposal_and_is_on_the_ticket_later(driver):
    driver.run(c.Report(about(driver, "speaker", (0, 1)), "FAULT"))
    assert (driver.state.question, driver.state.proposal) == ("choice", None)

    driver.run(c.Start("track_order", about(driver, "boots")))
    driver.run(c.Start("refund", about(driver, "speaker", (0, 1))))
    confirm(driver)
    assert driver.tickets[0].details == {"fault": "FAULT"}


def test_a_dropped_request_is_not_offered_again(driver):
    driver.run(c.Start("refund", about(driver, "speaker")))
    driver.run(c.Drop())

    assert not driver.state.unfinished
    assert "nothing_to_resume" in driver.run(c.Resume())


def test_another_remedy_takes_the_place_of_an_open_ticket(driver):
    driver.run(c.Start("refund", about(driver, "speaker")))
    confirm(driver)
    assert "will_replace" in driver.run(c.Start("exchange", about(driver, "speaker"), {"replacement": c.SAME}))
    confirm(driver)

    assert [(each.kind, each.status) for each in driver.tickets] == [("refund", "withdrawn"), ("exchange", "open")]


def test_a_value_from_last_time_that_is_not_known_is_asked_for(driver):
    said = driver.run(c.Start("invoice", about(driver, "speaker"), {"title": c.AS_BEFORE}))

    assert "nothing_from_before" in said
    assert (driver.state.question, driver.state.proposal) == ("title", None)


def test_nothing_is_done_to_an_order_that_moved_on(driver):
    driver.run(c.Start("cancel_order", about(driver, "sweater")))
    Order.objects.filter(pk=driver.order("sweater").pk).update(status="shipped")

    assert "order_moved_on" in confirm(driver)
    assert (driver.state.proposal.outcome, driver.tickets) == ("ticket", [])


def test_two_misunderstandings_in_a_row_offer_a_person(driver):
    driver.run(c.NotUnderstood("-"))
    driver.run(c.NotUnderstood("-"))
    driver.run(c.Affirm())

    assert driver.step.handoff == "too_many_failures"
