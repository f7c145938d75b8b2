import tomllib
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given
from hypothesis import strategies as st

from memory import catalogue, grammar
from memory.extraction import extract
from memory.models import UserMemory

NOW = datetime(2025, 3, 12, 10, tzinfo=UTC)
PHRASES = tomllib.loads((Path(__file__).parent / "phrases.toml").read_text("utf-8"))


def described(candidate):
    flags = [flag for flag in ("hedged", "withdraws", "instruction", "sensitive") if getattr(candidate, flag)]
    return " ".join([f"{candidate.key} = {candidate.value}", *(f"({flag})" for flag in flags)])


def test_statements_give_their_keys_and_the_customers_own_words():
    stated = PHRASES["stated"]
    assert {text: [described(each) for each in extract(text, NOW)] for text in stated} == stated


def test_questions_requests_and_moods_give_nothing():
    assert [text for text in PHRASES["nothing"] if any(not each.withdraws for each in extract(text, NOW))] == []


@pytest.mark.parametrize(
    ("text", "field", "day"),
    [
        ("I moved to Lille last month", "valid_from", "2025-02-01"),
        ("I'm moving to Lille on Friday", "valid_from", "2025-03-14"),
        ("我下个月要搬到苏州", "valid_from", "2025-04-01"),
        ("I'm away until Friday", "valid_until", "2025-03-15"),
        ("我这周出差", "valid_until", "2025-03-17"),
    ],
)
def test_dates_resolve_against_the_time_of_the_message(text, field, day):
    (candidate,) = extract(text, NOW)
    assert f"{getattr(candidate, field):%Y-%m-%d}" == day and not candidate.hedged


WORDS = sorted(
    {word for text in [*PHRASES["stated"], *PHRASES["nothing"]] for word in text.replace("，", " ， ").split()}
)


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map(" ".join))
def test_any_text_gives_candidates_that_can_be_stored(text):
    for candidate in extract(text, NOW):
        assert len(candidate.key) <= UserMemory._meta.get_field("key").max_length
        assert catalogue.split(candidate.key)[1] in catalogue.attributes()
        assert candidate.instruction or not grammar.has("condition", grammar.fold(candidate.value))


@given(st.text())
def test_folding_keeps_offsets(text):
    assert len(grammar.fold(text)) == len(text)


@pytest.fixture
def own_catalogue(settings, tmp_path):
    def reload():
        catalogue.attributes.cache_clear()
        catalogue.phrases.cache_clear()
        catalogue.loose_phrases.cache_clear()

    def use(text):
        settings.MEMORY_CATALOGUE = str(tmp_path / "catalogue.toml")
        Path(settings.MEMORY_CATALOGUE).write_text(text, "utf-8")
        reload()

    yield use
    reload()


def test_a_shop_adds_an_attribute_with_two_labels(own_catalogue, visitor):
    own_catalogue('[ring_size]\ncategory = "sizes"\nen.label = "ring size"\nzh.label = "戒指圈号"')
    visitor.say("My ring size is N")
    visitor.say("我的戒指圈号是14")
    assert visitor.known == {"self.ring_size": "14"}
    assert visitor.say("What's my ring size?").facts[0].value == "14"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[ring", "cannot read"),
        ('[ring]\nen.label = "ring"', r"\[ring\] zh: Field required"),
        ('["a.b"]\nen.label = "a"\nzh.label = "a"', "lower-case letters"),
        ('[ring]\nen = {label = "a", says = ["("]}\nzh.label = "a"', r"\[ring\] missing \)"),
        ('[ring]\nen = {label = "a", says = ["ring"]}\nzh.label = "a"', "needs a group"),
    ],
)
def test_a_faulty_catalogue_names_its_fault(own_catalogue, text, cause):
    own_catalogue(text)
    with pytest.raises(ImproperlyConfigured, match=cause):
        catalogue.attributes()
