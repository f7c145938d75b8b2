import html
import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from chat.traces.models import Trace
from sessions_app import feedback, handoff, lifecycle, messages
from shop.models import Ticket

WHERE, MISS = ("Where is it?", "answered"), {"unanswered": True}


def test_outcomes_are_shown_apart_and_each_figure_opens_its_chats(staff, customer, ended, waiting, catch_up):
    first = ended(WHERE, customer=customer, days_ago=2, order_id="1")
    done = ended(("Refund", "asked", {"spared": True}), ("Yes", "done"), customer=customer, order_id="1")
    left, lost, talk, silent = (
        ended(("Refund", "asked")),
        ended(("?", "not_understood")),
        ended(("Hi", "chatted")),
        ended(),
    )
    ended(WHERE, days_ago=8)
    handed, still_open = waiting(), waiting()
    handoff.resolve(handed)
    lifecycle.rate(handed, 2)
    lifecycle.rate(done, 5)
    now, day = timezone.now(), timedelta(days=1)
    for chat, due, decided in [
        (handed, now + day, now),
        (left, now - day, now),
        (lost, now - day, None),
        (talk, now + day, None),
    ]:
        promise = {
            "session_id": chat.pk,
            "due_at": due,
            "decided_at": decided,
            "status": "resolved" if decided else "open",
        }
        Ticket.objects.create(customer=chat.customer, kind="promise", **promise)
    catch_up()

    agent = staff("support")
    response = agent.get("/admin/", {"days": "nonsense"})
    shown = response.context
    assert [figure[1:] for figure in shown["outcomes"]] == [(1, 20)] * 5
    assert (shown["came_back"]["customers"], shown["spared"], shown["mean_rating"]) == (1, 1, 3.5)
    assert shown["promises"] == {"kept": 1, "late": 1, "overdue": 1}
    assert shown["chat_chart"]["rows"][-1][1:] == (1, 0, 1, 1, 1)
    links = map(html.unescape, re.findall(r'href="/admin/sessions_app/session/\?([^"]+)"', response.text))
    opened = {
        query.removeprefix("days=7&"): list(
            agent.get(f"/admin/sessions_app/session/?{query}").context["cl"].result_list
        )
        for query in links
    }
    assert {query: chats for query, chats in opened.items() if chats} == {
        "ended=done": [done],
        "ended=answered": [first],
        "ended=handed_over": [handed],
        "ended=abandoned": [left],
        "ended=not_understood": [lost],
        "ended=small_talk": [talk],
        "ended=empty": [silent],
        "status__exact=open": [still_open],
        "mark=came_back": [first],
        "mark=spared": [done],
        "promise=kept": [handed],
        "promise=late": [left],
        "promise=overdue": [lost],
        "ended=handed_over&handoff_reason=requested": [handed],
        "ended=any&rating=5": [done],
        "ended=any&rating=2": [handed],
    }
    assert agent.get("/admin/", {"days": 30}).context["whole"] == 6


def test_tokens_and_cost_add_up_and_outlast_their_traces(staff, ended, catch_up):
    for prompt, completion, cost in [(1000, 50, Decimal("0.25")), (200, 10, Decimal("1")), (None, None, None)]:
        chat = ended(WHERE)
        usage = {"prompt_tokens": prompt, "completion_tokens": completion, "cost": cost}
        reply = chat.messages.get(role="assistant")
        Trace.objects.create(reply=reply, session=chat, tokens=1, budget=1, milliseconds=1, **usage)
        lifecycle.rate(chat, 4)
        catch_up()
        Trace.objects.all().delete()
        lifecycle.rate(chat, 5)
    catch_up()
    response = staff("support").get("/admin/")
    assert "<b>1,260</b>" in response.text
    assert "cost 1.25" in response.text
    assert response.context["token_chart"]["rows"][-1][1:] == (1200, 60)


def listed(client, **query):
    return [
        (each.reply.reply_to.text, each.times) for each in client.get("/admin/questions/", query).context["questions"]
    ]


def test_poor_answers_are_grouped_until_dismissed(staff, session, ended, settle, catch_up):
    chat = ended(WHERE, ("Do you sell kites?", "answered", MISS))
    asked = messages.append(session, "customer", "do you sell  KITES")
    again = messages.append(session, "assistant", "Sorry", reply_to=asked, extras=MISS)
    settle()
    supervisor = staff("supervisor")
    assert listed(supervisor) == [("do you sell  KITES", 2)]
    feedback.set_unhelpful(chat, chat.messages.filter(role="assistant").earliest("pk").pk, unhelpful=True)
    catch_up()
    assert listed(supervisor, unhelpful=1) == [("Where is it?", 1)]
    assert "/admin/articles/article/add/?title=Where%20is%20it%3F&amp;" in supervisor.get("/admin/").text
    for _ in range(2):
        assert supervisor.post(f"/admin/questions/{again.pk}/dismiss/?next=//example.org").url == "/admin/questions/"
    assert listed(supervisor) == [("Where is it?", 1)]


def test_the_sixteenth_unanswered_question_is_on_the_next_page(staff, ended):
    ended(*((f"Question {number}", "answered", MISS) for number in range(16)))
    agent = staff("support")
    assert 'href="?page=2"' in agent.get("/admin/questions/").text
    assert listed(agent, page=2) == listed(agent, page=99) == [("Question 0", 1)]


def test_compliance_staff_see_no_chat_text(staff, ended):
    ended(("Do you sell kites?", "answered", MISS))
    officer = staff("compliance")
    assert "Do you sell" not in officer.get("/admin/").text + officer.get("/admin/search/?q=kites").text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/admin/auth/user/", 403),
        ("/admin/nowhere/", 404),
        (f"/admin/fix/{'9' * 30}/", 404),
        ("/admin/shop/order/0/change/", 404),
    ],
)
def test_a_refusal_or_a_missing_page_has_a_way_back(staff, path, status):
    response = staff("support").get(path)
    assert response.status_code == status
    assert 'href="/admin/inbox/"' in response.text
