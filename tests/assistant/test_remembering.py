from chat import turn
from chat.conversation import answer_pending
from memory import editing
from memory.models import MemorySummary, UserMemory
from sessions_app import lifecycle, messages
from sessions_app.models import Message


def test_a_reply_is_repeated_only_while_its_memory_is_kept(shopper):
    shopper.say("My shoe size is 42")
    shopper.say("what is my shoe size?")
    assert "42" in shopper.say("say that again").text

    editing.delete(UserMemory.objects.get(key="self.shoe_size"), None)
    assert "42" not in shopper.say("say that again").text


def test_every_fragment_of_a_burst_reaches_memory(shopper, monkeypatch):
    shopper.say("My shoe size is 42")
    monkeypatch.setattr(turn, "may_join", lambda fragments, later: True)
    for text in ("please forget my shoe size", "thanks"):
        messages.append(shopper.session, "customer", text, client_id=text, pending=True)
    answer_pending(shopper.session)

    assert not UserMemory.objects.filter(key="self.shoe_size").exists()
    assert "forgotten" in Message.objects.latest("pk").text


def test_only_a_memory_that_a_reply_used_counts_as_used(shopper, settle):
    shopper.say("I only wear cotton. My shoe size is 42")
    lifecycle.close_session(shopper.session)
    settle()
    shopper.session = lifecycle.open_session(shopper.customer)
    shopper.say("where is my cotton sweater?")
    shopper.say("what is my shoe size?")

    assert [memory.value for memory in UserMemory.objects.filter(use_count__gt=0)] == ["42"]
    assert MemorySummary.objects.get().use_count == 0


def test_the_customers_own_words_are_quoted_when_no_fact_answers(shopper, settle):
    shopper.say("The courier left the last parcel under the hedge")
    settle()

    assert "under the hedge" in shopper.say("what did I say about the courier?").text


def test_the_language_that_was_asked_for_is_kept_to(shopper):
    shopper.say("以后请用英文回复我")

    assert "tracking number" in shopper.say("靴子到哪了").text


def test_a_stray_english_word_does_not_switch_a_chinese_chat(shopper):
    shopper.say("音箱我要退货")

    assert "退款申请已提交" in shopper.say("yes").text
