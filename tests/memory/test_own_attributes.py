"""What a shop adds: MEMORY_CATALOGUE and MEMORY_EXAMPLES."""

from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from memory import catalogue, extraction
from memory.extraction import fitting, notation

RING = '[ring_size]\ncategory = "sizes"\nen.label = "ring size"\nzh.label = "戒指圈号"\n'


@pytest.fixture
def own_catalogue(settings, tmp_path):
    def use(text):
        settings.MEMORY_CATALOGUE = str(tmp_path / "catalogue.toml")
        Path(settings.MEMORY_CATALOGUE).write_text(text, "utf-8")
        catalogue.attributes.cache_clear()

    yield use
    catalogue.attributes.cache_clear()


@pytest.fixture
def own_examples(settings, tmp_path):
    def use(text):
        settings.MEMORY_EXAMPLES = str(tmp_path)
        (tmp_path / "own.txt").write_text(text, "utf-8-sig")

    return use


def test_a_shop_adds_an_attribute_with_two_labels(own_catalogue, visitor):
    own_catalogue(RING)
    visitor.say("My ring size is N")
    visitor.say("我的戒指圈号是14")
    visitor.say("My wife's ring size is 7. My colleague's ring size is 9")
    assert visitor.known == {"self.ring_size": "14", "wife.ring_size": "7"}
    assert visitor.say("What's my ring size?").facts[0].value == "14"
    visitor.say("Forget my ring size")
    assert "self.ring_size" not in visitor.known and "wife.ring_size" in visitor.known


def test_a_shops_patterns_are_matched_after_the_subject(own_catalogue, visitor):
    own_catalogue(RING + "en.names = 'ring size|band'\nen.says = ['wears? an? (?P<value>\\w+){end} ring']")
    visitor.say("I usually wear a P ring")
    assert visitor.known == {"self.ring_size": "P"}
    visitor.say("Do I wear a Q ring?")
    visitor.say("My band is R")
    assert visitor.known == {"self.ring_size": "R"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[ring", "cannot read"),
        ('[ring]\nen.label = "ring"', r"\[ring\] zh: Field required"),
        ('["a.b"]\nen.label = "a"\nzh.label = "a"', "lower-case letters"),
        ('[ring]\nen = {label = "a", says = ["("]}\nzh.label = "a"', r"\[ring\] missing \)"),
        ('[ring]\nen = {label = "a", says = ["ring"]}\nzh.label = "a"', "needs a group"),
        ('[ring]\nen = {label = "a", value = "{gem}"}\nzh.label = "a"', "{gem} is not one of"),
    ],
)
def test_a_faulty_catalogue_names_its_fault(own_catalogue, text, cause):
    own_catalogue(text)
    with pytest.raises(ImproperlyConfigured, match=cause):
        catalogue.attributes()


def test_a_shops_examples_are_learnt_once_and_again_when_they_change(
    own_catalogue, own_examples, settings, tmp_path, monkeypatch
):
    """With only the shipped sentences on tastes beside them, which keeps the training short."""
    shipped = notation.files
    monkeypatch.setattr(notation, "files", lambda: [p for p in shipped() if p.stem in ("tastes", "own")])
    monkeypatch.setattr(fitting, "FILLINGS", 2)
    settings.EMBEDDING_MODEL, settings.CACHE_DIR = "none", tmp_path / "cache"
    own_catalogue(RING)
    own_examples("## tell ring_size\nmy (finger|hand) (measures|takes) [(N|P|7|Q|6|10|5)]\n我手指戴[(12|14|15)]号\n")
    found = [
        each for text in ("my finger measures 8", "我手指戴13号") for each in extraction.extract(text, timezone.now())
    ]
    assert [(each.key, each.value) for each in found] == [("self.ring_size", "8"), ("self.ring_size", "13")]

    (kept,) = settings.CACHE_DIR.glob("facts/*.npz")
    monkeypatch.setattr(fitting.Fitting, "__init__", lambda *_, **__: pytest.fail("trained again"))
    settings.MEMORY_EXAMPLES += "/"  # another process
    assert extraction.extract("my finger measures 9", timezone.now())[0].value == "9" and kept.exists()
    own_examples("## tell ring_size\nrings fit me in [N]\n")
    settings.MEMORY_EXAMPLES += "/."
    with pytest.raises(pytest.fail.Exception, match="trained again"):
        extraction.warm_up()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("I wear [N]", "line 1: it needs a heading"),
        ("## tell ring\nI wear [N]", "line 2: there is no attribute ring"),
        ("## tell city\nI live here", r"a value in \[square brackets\]"),
        ("## nothing\nmy <gem> fell out", "no list of values for gem"),
        ("## tell city\nI live (in|at [Leeds]", "brackets do not match"),
    ],
)
def test_a_faulty_example_names_its_line(own_examples, text, cause):
    own_examples(text)
    with pytest.raises(ImproperlyConfigured, match=cause):
        extraction.warm_up()
