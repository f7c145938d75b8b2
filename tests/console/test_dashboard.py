from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from chat.traces.models import Trace
from sessions_app import handoff, lifecycle, messages
from sessions_app.models import Session


def ask(customer, text, **reply):
    session = lifecycle.open_session(customer)
    question = messages.append(session, "customer", text)
    return messages.append(session, "assistant", "Sorry", reply_to=question, **reply)


def test_the_figures_count_live_chats_in_which_a_customer_wrote(staff, customer, waiting):
    alone, also_alone, _still_open, old, imported = (ask(customer, "Hi").session for _ in range(5))
    silent, handed = lifecycle.open_session(customer), waiting()
    for session in (alone, also_alone, silent, old, imported):
        lifecycle.close_session(session)
    handoff.resolve(handed)
    lifecycle.rate(alone, 5)
    lifecycle.rate(handed, 2)
    Session.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=8))
    Session.objects.filter(pk=imported.pk).update(imported=True)
    agent = staff("support")
    shown = agent.get("/admin/", {"days": "nonsense"}).context
    expected = {"chats": 4, "handoffs": 1, "ended": 3, "percent_without_staff": 67, "mean_rating": 3.5}
    assert expected.items() <= shown["totals"].items()
    assert [row[1:] for row in shown["chat_chart"]["rows"]] == [(0, 0)] * 6 + [(3, 1)]
    assert shown["handoffs"] == [("requested", 1)]
    assert shown["ratings"] == [(5, 1), (4, 0), (3, 0), (2, 1), (1, 0)]
    assert agent.get("/admin/", {"days": 30}).context["totals"]["chats"] == 5


def test_tokens_and_cost_add_up(staff, customer):
    for prompt, completion, cost in [(1000, 50, Decimal("0.25")), (200, 10, Decimal("1")), (None, None, None)]:
        reply = ask(customer, "Hi")
        usage = {"prompt_tokens": prompt, "completion_tokens": completion, "cost": cost}
        Trace.objects.create(reply=reply, session=reply.session, tokens=1, budget=1, milliseconds=1, **usage)
    response = staff("support").get("/admin/")
    assert "<b>1,260</b>" in response.text
    assert "cost 1.25" in response.text
    assert response.context["token_chart"]["rows"][-1][1:] == (1200, 60)


def test_unanswered_questions_are_grouped_until_dismissed(staff, customer):
    ask(customer, "Answered")
    for text in ("Do you sell kites?", "do you sell  KITES", "A & B?"):
        ask(customer, text, extras={"unanswered": True})
    supervisor = staff("supervisor")
    response = supervisor.get("/admin/")
    kites, other = response.context["questions"]
    assert (len(kites.reply_ids), other.message.text) == (2, "A & B?")
    assert "/admin/articles/article/add/?title=A%20%26%20B%3F&amp;" in response.text
    for _ in range(2):
        supervisor.post("/admin/questions/dismiss/", {"reply": [*kites.reply_ids, "x", "9" * 30]})
    assert supervisor.get("/admin/").context["questions"] == [other]


def test_compliance_staff_see_no_chat_text(staff, customer):
    ask(customer, "Do you sell kites?", extras={"unanswered": True})
    assert "kites" not in staff("compliance").get("/admin/").text
