from dataclasses import replace
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from chat import staff_on_duty
from chat.console.models import Presence
from sessions_app import handoff, lifecycle, messages, transitions


def listed(client, **query):
    return list(client.get("/admin/inbox/", query).context["chats"])


def test_the_longest_wait_comes_first_and_an_answer_ends_it(staff, waiting):
    agent, first, second = staff("support"), waiting(), waiting()
    assert listed(agent) == [first, second]
    handoff.take_over(first, agent.user)
    assert listed(agent) == [first, second]
    handoff.reply_as_staff(first, agent.user, "Hello")
    assert [(chat, chat.waiting_since) for chat in listed(agent)] == [(second, second.handed_off_at), (first, None)]
    asked = messages.append(first, "customer", "And?")
    messages.append(first, "customer", "Hello?")
    assert listed(agent)[1].waiting_since == asked.created_at


def test_sorting_by_risk_and_by_assignee(staff, waiting):
    agent, low, high, medium = staff("support"), waiting(), waiting(), waiting()
    for session, risk in [(high, "high"), (medium, "medium")]:
        transitions.save(session, replace(transitions.load(session), risk_level=risk), "test")
    handoff.take_over(low, agent.user)
    assert listed(agent, order="risk") == [high, medium, low]
    assert listed(agent, order="assignee")[-1] == low


def test_each_queue_holds_its_own_chats(staff, waiting, session):
    agent, free, mine, ended = staff("support"), waiting(), waiting(), waiting()
    messages.append(session, "customer", "Hello")
    lifecycle.open_session(session.customer)
    handoff.take_over(mine, agent.user)
    handoff.resolve(ended)
    expected = {
        "team": [free, mine],
        "waiting": [free],
        "mine": [mine],
        "assistant": [session],
        "nonsense": [free, mine],
    }
    assert {queue: listed(agent, queue=queue) for queue in expected} == expected


def test_the_chats_of_someone_who_has_left_are_unassigned(staff, waiting):
    session, leaver = waiting(), staff("support").user
    handoff.take_over(session, leaver)
    User.objects.filter(pk=leaver.pk).update(is_active=False)
    assert listed(staff("support"), queue="waiting") == [session]


def test_the_badge_counts_what_this_user_should_answer(staff, waiting):
    agent, colleague, _, mine, answered, theirs = staff("support"), staff("support"), *(waiting() for _ in range(4))
    handoff.take_over(mine, agent.user)
    handoff.reply_as_staff(answered, agent.user, "Done")
    handoff.take_over(theirs, colleague.user)
    assert agent.get("/admin/pulse/").json()["counts"]["inbox"] == 2


def test_an_open_console_puts_only_those_who_answer_chats_on_duty(staff):
    staff("compliance").get("/admin/")
    assert not staff_on_duty.anyone()
    staff("support").get("/admin/")
    assert staff_on_duty.anyone()


def test_duty_ends_with_the_switch_a_closed_tab_or_signing_out(staff):
    agent = staff("support")
    agent.post("/admin/duty/", {})
    assert agent.get("/admin/pulse/").json()["on_duty"] is staff_on_duty.anyone() is False
    agent.post("/admin/duty/", {"on_duty": "on"})
    assert staff_on_duty.anyone()
    Presence.objects.update(seen_at=timezone.now() - timedelta(minutes=4))
    assert not staff_on_duty.anyone()
    agent.get("/admin/pulse/")
    assert staff_on_duty.anyone()
    agent.post("/admin/logout/")
    assert not staff_on_duty.anyone()
