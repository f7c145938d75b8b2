import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from customers import identity
from language import deadlines, embeddings
from memory import editing, promises
from sessions_app import handoff, messages

REPLIES = tomllib.loads((Path(__file__).parent / "staff_replies.toml").read_text("utf-8"))
THURSDAY = datetime(2030, 6, 13, 10, 0, tzinfo=UTC)


@pytest.mark.parametrize(("model", "found", "mistaken"), [(True, 0.88, 0.12), (False, 0.75, 0.2)])
def test_most_promises_are_told_from_other_replies(settings, model, found, mistaken):
    settings.EMBEDDING_MODEL = settings.EMBEDDING_MODEL if model else "none"
    share = {kind: mean(bool(promises.undertaking(each, THURSDAY)) for each in REPLIES[kind]) for kind in REPLIES}
    assert share["promises"] >= found and share["others"] <= mistaken, share


@pytest.mark.parametrize(
    ("reply", "words", "day"),
    [
        ("So sorry, Mr. Li! I'll refund $12.50 tomorrow. Anything else?", "I'll refund $12.50 tomorrow.", 14),
        (
            "I've issued your refund. It takes 3-5 business days.",
            "I've issued your refund. It takes 3-5 business days.",
            20,
        ),
        ("The difference is $22. I'll refund that.", "The difference is $22. I'll refund that.", None),
        ("I've added a $5 coupon, valid until July 30.", "I've added a $5 coupon, valid until July 30.", None),
        ("非常抱歉！给您补偿150元，三天内到账。还有别的问题吗？", "给您补偿150元，三天内到账。", 16),
    ],
)
def test_it_is_given_in_its_own_words_with_its_amount_and_date(reply, words, day):
    found = promises.undertaking(reply, THURSDAY)
    assert (found.text, found.due and found.due.day) == (words, day)


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("within 2 hours", "06-13 12:00"),
        ("in the next half an hour", "06-13 10:30"),
        ("半小时内", "06-13 10:30"),
        ("48小时内", "06-15 10:00"),
        ("by 5pm", "06-13 23:59"),
        ("sent today, with you by Monday", "06-17 23:59"),
        ("in 3 to 5 working days", "06-20 23:59"),
        ("1-3个工作日", "06-18 23:59"),
        ("in a couple of days", "06-15 23:59"),
        ("within a week", "06-20 23:59"),
        ("in two weeks", "06-27 23:59"),
        ("next week", "06-23 23:59"),
        ("by the end of the week", "06-16 23:59"),
        ("下周二前", "06-18 23:59"),
        ("月底前", "06-30 23:59"),
        ("6月20日前", "06-20 23:59"),
        ("三天前的那单", None),
        ("the parcel from yesterday", None),
        ("$30 for 2 items", None),
    ],
)
def test_the_due_date_counts_from_the_message(text, due):
    found = deadlines.latest(text, THURSDAY)
    assert (found and found.strftime("%m-%d %H:%M")) == due


PIECES = "within|in|the|a|next|0|3|999|半|个|十|day|weeks|month|working|hour|月|日|天|内|前|-|to"


@given(st.lists(st.sampled_from(PIECES.split("|"))))
def test_any_wording_gives_a_later_moment_or_none(words):
    for text in (" ".join(words), "".join(words)):
        assert (deadlines.latest(text, THURSDAY) or THURSDAY + timedelta(days=1)) > THURSDAY


def test_a_promise_is_recalled_at_once_and_with_memory_off(visitor, staff, make_customer):
    user = staff("support").user
    user.first_name = "Dana"
    first = handoff.reply_as_staff(visitor.session, user, "I'll refund you $150 within 3 days.")
    identity.switch_memory(visitor.customer, on=False, actor=None)
    visitor.come_back()
    visitor.write("I'll refund you $900 today.")
    for text in ("Sorry about the wait.", "We will send a replacement."):
        handoff.reply_as_staff(visitor.session, user, text)

    new, old = promises.of(visitor.customer)
    assert (new.text, new.session_id, new.due) == ("We will send a replacement.", visitor.session.pk, None)
    assert (old.message_id, old.by, old.author_id, old.at) == (first.pk, "Dana", user.pk, first.sent_at)
    assert old.due.date() == timezone.localdate() + timedelta(days=3) and not promises.of(make_customer())


def test_the_worker_reads_each_reply_once(visitor, settle, monkeypatch):
    visitor.imports("I'll call you back tomorrow.", timezone.now() - timedelta(days=9), role="staff")
    messages.append(visitor.session, "staff", "Thanks for your patience.")
    settle()
    monkeypatch.delattr(embeddings, "embed")
    (promise,) = promises.of(visitor.customer)
    assert promise.due < timezone.now()


def test_a_promise_outlives_a_forgotten_fact_unless_it_repeats_it(visitor):
    visitor.say("My favourite colour is ochre")
    for text in ("I'll send you the ochre one today.", "I'll refund the $9 postage."):
        messages.append(visitor.session, "staff", text)
    editing.delete(visitor.memory("self.colour"), None)
    assert [each.text for each in promises.of(visitor.customer)] == ["I'll refund the $9 postage."]
