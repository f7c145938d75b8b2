import re
from string import Formatter

import pytest

from chat.tasks import declared
from chat.wording import Voice, catalogue
from language import pii

WORDINGS = {"common": {language: catalogue(language) for language in ("en", "zh")}}
WORDINGS |= {name: task.wording for name, task in declared().items()}


def fields(entry):
    variants = [entry] if isinstance(entry, str) else entry
    return {frozenset(name.lower() for _, name, _, _ in Formatter().parse(each) if name) for each in variants}


@pytest.mark.parametrize("name", WORDINGS)
def test_both_languages_say_the_same_things_with_the_same_values(name):
    english, chinese = ({key: fields(entry) for key, entry in WORDINGS[name][code].items()} for code in ("en", "zh"))
    assert english == chinese


def test_the_customers_own_words_are_neither_expanded_nor_converted():
    voice = Voice("zh", name="{facts}发", traditional=True)

    assert voice.say("noted", facts="{you}头发") == "好的，{facts}发，我記住了：{you}头发。"


def test_a_customer_who_likes_it_brief_is_spared_the_pleasantries(shopper):
    assert "particular size" in shopper.say("exchange the speaker").text
    shopper.say("never mind")
    shopper.say("Please keep your replies short")

    assert "particular size" not in shopper.say("exchange the speaker").text


@pytest.mark.parametrize("name", WORDINGS)
def test_masking_takes_none_of_it_for_personal_data(name):
    """Staff would see asterisks in the middle of our own sentence."""
    entries = [entry for wording in WORDINGS[name].values() for entry in wording.values()]
    sentences = [each for entry in entries for each in ([entry] if isinstance(entry, str) else entry)]

    assert [each for each in sentences if pii.find(re.sub(r"\{\w+}", "", each))] == []
