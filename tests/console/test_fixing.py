import pytest

from chat.understanding import pins
from chat.understanding.models import Pin, TaughtPhrase
from privacy import erasure
from sessions_app import lifecycle, messages
from shop.articles.models import Article

QUESTION = "Will the driver take my old mattress away?"


@pytest.fixture
def article(db):
    return Article.objects.create(title="Recycling", body="We collect used furniture for free.", language="en")


@pytest.fixture
def reply(ended):
    return ended((QUESTION, "answered", {"unanswered": True})).messages.get(role="assistant")


def fix(client, message, **fields):
    return client.post(f"/admin/fix/{message.pk}/", {"text": QUESTION, "subject": "self"} | fields)


def test_the_next_customer_is_understood_as_staff_taught(staff, reply, chat):
    assert fix(staff("support"), reply, label="invoice").status_code == 302
    assert chat.say(QUESTION)["understood"] == ["invoice"]


def test_a_pin_settles_the_question_can_be_changed_and_goes_with_its_message(staff, reply, article, settle):
    agent = staff("support")
    fix(agent, reply, article=article.pk)
    assert (pins.find(QUESTION).article, TaughtPhrase.objects.get().label) == (article, "policy")
    assert agent.get("/admin/questions/").context["questions"] == []
    assert agent.get(f"/admin/fix/{reply.reply_to_id}/").context["form"]["article"].value() == str(article.pk)
    fix(agent, reply, article="none")
    assert pins.find(QUESTION).article is None
    fix(agent, reply)
    assert pins.find(QUESTION) is None
    fix(agent, reply, article=article.pk)
    erasure.begin(reply.customer, actor=None)
    settle()
    assert not Pin.objects.exists() and not TaughtPhrase.objects.exists()


def test_staff_are_told_when_a_legal_hold_keeps_a_copy(staff, make_customer, settle):
    customer = make_customer(legal_hold="A dispute")
    said = messages.append(lifecycle.open_session(customer), "customer", "My shoe size is 36")
    settle()
    agent = staff("support")
    assert "legal hold" in agent.get(fix(agent, said, wrong=customer.memories.get().pk).url).text


def test_only_plain_intents_are_offered(staff, reply):
    offered = dict(staff("support").get(f"/admin/fix/{reply.pk}/").context["form"].fields["label"].choices)
    assert {"refund", "memory", "policy"} <= set(offered)
    assert not [label for label in offered if "." in label]


def test_a_large_library_is_searched_without_saving(staff, reply, article, monkeypatch):
    monkeypatch.setattr("chat.console.fix_form.ARTICLES_LISTED", 1)
    other = Article.objects.create(title="Opening hours", body="Nine to five.", language="en")
    agent = staff("support")
    assert "Opening hours" not in agent.get(f"/admin/fix/{reply.pk}/").text
    assert "Opening hours" in fix(agent, reply, find="hours", label="policy", look="").text
    assert not TaughtPhrase.objects.exists()
    fix(agent, reply, article=other.pk)
    assert Pin.objects.get().article == other


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "at least one thing"),
        ({"label": "refund", "text": "mail ada@example.com"}, "personal detail"),
        ({"label": "refund", "text": "?!"}, "Write something"),
        ({"label": "refund", "article": "{article}"}, "only a question about the shop"),
        ({"article": "9" * 30}, "valid choice"),
        ({"label": "refund", "value": "42"}, "choose what it is"),
        ({"label": "refund", "attribute": "shoe_size", "value": "?"}, "letter or digit"),
    ],
)
def test_a_bad_fix_is_refused_whole_with_its_cause(staff, reply, article, fields, cause):
    assert cause in fix(staff("support"), reply, **{k: v.format(article=article.pk) for k, v in fields.items()}).text
    assert not TaughtPhrase.objects.exists()


def test_a_misread_fact_is_replaced_and_a_wrong_one_removed(staff, session, settle):
    said = messages.append(session, "customer", "My shoe size is 36")
    settle()
    agent, memories = staff("support"), session.customer.memories
    fix(agent, said, wrong=memories.get().pk, subject="son", attribute="shoe_size", value="36")
    assert list(memories.values_list("key", "value", "verified")) == [("son.shoe_size", "36", True)]
    fix(agent, said, wrong=memories.get().pk)
    assert not memories.exists()
