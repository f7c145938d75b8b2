import pytest
from django.db import transaction
from django.urls import reverse

from chat.understanding.models import TaughtPhrase
from customers.holdings import registry
from sessions_app import messages
from tests.assistant.conftest import Shopper
from tests.readers.conftest import intents

SLANG = "has the eagle left the nest"
ADD = reverse("admin:understanding_taughtphrase_add")


@pytest.fixture
def message(session):
    with transaction.atomic():
        return messages.append(session, "customer", SLANG)


def teach(client, message, **fields):
    return client.post(ADD, {"text": message.text, "label": "track_order", "message": message.pk} | fields)


@pytest.mark.parametrize("model", ["configured", "none"])
def test_a_label_is_learnt_at_once_with_its_rewordings_and_nothing_else(staff, message, settings, model):
    if model == "none":
        settings.EMBEDDING_MODEL = model
    TaughtPhrase.objects.create(text="how do I cook quinoa", label="other")
    support = staff("support")
    assert SLANG in support.get(ADD, {"message": message.pk}).text
    assert intents("what do eagles eat") == ("other",)
    assert teach(support, message, label="invoice").status_code == 302
    assert intents(SLANG) == intents("has the eagle left the nest yet?") == ("invoice",)
    assert intents("what do eagles eat") == ("other",)
    assert intents("has my order left the warehouse") == ("track_order",)


def test_a_change_made_by_another_process_is_seen(db):
    TaughtPhrase.objects.bulk_create([TaughtPhrase(text=SLANG, label="invoice")])
    assert intents(SLANG) == ("invoice",)
    phrase = TaughtPhrase.objects.get()
    phrase.label = "human"
    phrase.save()
    assert intents(SLANG) == ("human",)


def test_the_lesson_goes_with_its_customer_and_is_never_cached_on_disk(staff, message, settings):
    before = intents(SLANG)
    files = {path: path.stat().st_mtime for path in settings.CACHE_DIR.glob("intents/*.npz")}
    support = staff("support")
    teach(support, message, label="invoice")
    change = support.get(ADD, {"message": message.pk}).url
    assert support.post(change, {"text": SLANG, "label": "human", "message": ""}).status_code == 302
    assert intents(SLANG) == ("human",)
    assert files == {path: path.stat().st_mtime for path in settings.CACHE_DIR.glob("intents/*.npz")}
    holding = registry.holdings[TaughtPhrase]
    holding.remove(holding.rows(message.customer_id))
    assert intents(SLANG) == before


def test_teaching_cannot_make_words_count_as_consent(db):
    shopper = Shopper()
    TaughtPhrase.objects.create(text="whatever you say", label="answer")
    shopper.say("return the speaker")
    shopper.say("whatever you say")
    assert shopper.tickets == []


@pytest.mark.parametrize(
    ("fields", "error"),
    [({"text": "mail ada@example.com"}, "personal detail"), ({"label": "nonsense"}, "valid choice")],
)
def test_a_bad_lesson_is_refused_with_the_reason(staff, message, fields, error):
    assert error in teach(staff("support"), message, **fields).text
    assert not TaughtPhrase.objects.exists()


@pytest.mark.parametrize("wrong", ["0", "abc", "9" * 30])
def test_an_unknown_message_is_not_found(staff, wrong):
    assert staff("support").get(ADD, {"message": wrong}).status_code == 404


def test_only_support_may_teach(staff, message):
    assert staff("compliance").get(ADD, {"message": message.pk}).status_code == 403
