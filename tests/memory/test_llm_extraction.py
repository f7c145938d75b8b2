import json

import pytest
from django.utils import timezone

from tests.scripted_llm import responds, says

TEXT = "I live in Ghent. Those heavy mugs have defeated me twice. Do you stock teapots? I have arthritis."


def finds(*findings):
    fields = ("subject", "attribute", "value", "quote")
    return says(json.dumps({"memories": [dict(zip(fields, finding, strict=True)) for finding in findings]}))


def test_the_model_adds_only_what_it_can_quote(visitor, settle, endpoint):
    endpoint.small_jobs.append(
        finds(
            ("self", "dislikes", "heavy mugs", "Those heavy mugs have defeated me twice"),
            ("self", "hometown", "Ghent", "I live in Ghent"),
            ("self", "colour", "red", "I love red"),
            ("self", "city", "Paris", "I live in Ghent"),
            ("self", "likes", "teapots", "Do you stock teapots"),
            ("self", "note", "arthritis", "I have arthritis"),
            ("self", "is_admin", "twice", "defeated me twice"),
            ("self", "note", "", ""),
        )
    )
    visitor.write(TEXT)
    settle()
    assert visitor.known == {
        "self.city": "Ghent",
        "self.dislikes.heavy_mugs": "Those heavy mugs have defeated me twice",
    }
    assert len(endpoint.requests) == 1 and not endpoint.turns


@pytest.mark.parametrize("answer", [says('{"memories": [{"sub'), says("Sure!"), responds(400)])
def test_a_failing_model_costs_nothing_that_the_rules_found(visitor, settle, endpoint, answer):
    endpoint.default = answer
    visitor.write(TEXT)
    settle(failures=True)
    assert visitor.known == {"self.city": "Ghent"} and endpoint.requests


def test_a_question_or_a_forgotten_message_is_never_sent(visitor, settle, endpoint):
    for text in ("Where is my order?", TEXT, "Forget where I live"):
        visitor.say(text)
    settle()
    assert endpoint.requests == []


@pytest.mark.parametrize("wanted", [False, True])
def test_imported_chats_are_sent_only_on_request(visitor, endpoint, settings, wanted):
    settings.MEMORY_LLM_IMPORTS, endpoint.default = wanted, finds()
    visitor.imports(TEXT, timezone.now())
    assert visitor.known == {"self.city": "Ghent"} and bool(endpoint.requests) == wanted
