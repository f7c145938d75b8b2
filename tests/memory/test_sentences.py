import re
from itertools import product

import pytest

from memory import catalogue, sentences
from memory.facts import Fact


@pytest.mark.parametrize(
    ("key", "value", "english", "chinese"),
    [
        ("older_son.shoe_size", "36", "your older son's shoe size is 36", "您大儿子的鞋码是36"),
        ("sister.avoids.nickel", "nickel", "your sister avoids nickel", "您的姐妹需要避开nickel"),
        ("parents.city", "Leeds", "your parents live in Leeds", "您的父母住在Leeds"),
        ("self.shoe_size", "43码", "your shoe size is 43码", "您的鞋码是43码"),
        ("self.language", "zh", "you prefer Chinese", "您习惯用中文"),
        ("self.favourite.drink", "tea", "your favourite drink is tea", "您最喜欢的drink是tea"),
        ("order.carrier", "DHL", "your preferred carrier is DHL for this order", "这一单您首选的快递是DHL"),
        ("self.never.fur", "I never buy fur", "you said “I never buy fur”", "您说过“I never buy fur”"),
        (
            "self.delivery_time",
            "not on Mondays",
            "about your delivery time, you said “not on Mondays”",
            "收货时间方面，您说过“not on Mondays”",
        ),
    ],
)
def test_a_fact_is_a_whole_clause(key, value, english, chinese):
    assert [sentences.fact(Fact(1, key, value), language) for language in ("en", "zh-hans")] == [english, chinese]


@pytest.mark.parametrize(
    ("place", "language", "said"),
    [
        ("in the shed", "en", "you want parcels left in the shed"),
        ("with my neighbour", "en", "you want parcels left with your neighbour"),
        ("reception", "en", "your drop-off spot is reception"),
        ("我家门口", "zh", "您希望快递放在您家门口"),
        ("送货上门", "zh", "您希望快递送货上门"),
    ],
)
def test_a_place_for_parcels_fits_its_sentence(place, language, said):
    assert sentences.fact(Fact(1, "self.delivery_place", place), language) == said


def test_an_allergy_is_not_said_back_as_a_mere_habit():
    allergy = Fact(1, "son.avoids.latex", "latex", sensitive=True)
    assert sentences.fact(allergy, "en") == "your son must strictly avoid latex"
    assert sentences.fact(allergy, "zh") == "您的儿子必须严格避开latex"


def test_words_that_staff_edited_are_not_put_in_the_customers_mouth():
    assert (
        sentences.fact(Fact(1, "self.likes.tea", "likes tea", told=False), "en") == "my note about you says “likes tea”"
    )


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_attribute_of_every_subject_names_its_person_and_value(language):
    for subject, name in product(["self", "order", *catalogue.relatives()], [*catalogue.attributes(), "since_removed"]):
        said = sentences.fact(Fact(1, f"{subject}.{name}", "XYZ"), language)
        assert catalogue.relative(subject, language) in said and re.search("you|您", said), said
        assert "XYZ" in said or name == "away", said
        assert not re.search(
            r"[{}|_]|  |\b(?:avoids|only|never|likes|parcels) is\b(?! “)|you (?:is|lives)|的的", said
        ), said
