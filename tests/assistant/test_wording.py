import ast
import re
from string import Formatter

import pytest

from chat.tasks import declared
from chat.wording.voice import FOLDER, Voice
from language import data, pii

WORDINGS = {"common": {language: data.load(FOLDER, language) for language in ("en", "zh")}}
WORDINGS |= {name: task.wording for name, task in declared().items()}
WORDED_IN_CODE = {"whereabouts", "catalogue_line", "ticket_status", "why"}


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
    assert "sorry" in shopper.say("the speaker crackles").text
    shopper.say("start over")
    shopper.say("Please keep your replies short")

    assert "sorry" not in shopper.say("the blender leaks").text


def test_the_engine_gives_each_sentence_the_values_that_it_needs():
    of_an_order = {"number", "items", "status", "total", "placed", "delivered", "carrier", "tracking"}
    brings = {"order": of_an_order, "ticket": {"request"}, "fact": {"value"}}
    nodes = [
        node for path in (FOLDER.parent / "engine").glob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))
    ]
    said = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "say"]
    lacking = []
    for call in (each for each in said if len(each.args) == 1 and all(keyword.arg for keyword in each.keywords)):
        given = {"you"}.union(*({each.arg} | brings.get(each.arg, set()) for each in call.keywords))
        choices = [call.args[0].body, call.args[0].orelse] if isinstance(call.args[0], ast.IfExp) else call.args[:1]
        for key in {each.value for each in choices if isinstance(each, ast.Constant)} - WORDED_IN_CODE:
            entry = WORDINGS["common"]["en"].get(key)
            lacking += [key] * (entry is None or any(needs - given for needs in fields(entry)))

    assert len(said) > 100
    assert lacking == []


@pytest.mark.parametrize("name", WORDINGS)
def test_masking_takes_none_of_it_for_personal_data(name):
    """Staff would see asterisks in the middle of our own sentence."""
    entries = [entry for wording in WORDINGS[name].values() for entry in wording.values()]
    sentences = [each for entry in entries for each in ([entry] if isinstance(entry, str) else entry)]

    assert [each for each in sentences if pii.find(re.sub(r"\{\w+}", "", each))] == []
