"""Which remembered things answer a question, or are meant by a request to forget."""

from collections.abc import Sequence
from typing import TypeVar

from language import lexical
from memory import extraction
from memory.extraction import Question
from memory.models import PastValue, UserMemory

Row = TypeVar("Row", bound=UserMemory | PastValue)

BROAD = {
    "only": {"only", "never", "avoids", "diet"},
    "favourite": set[str](),
    "likes": {"likes", "only", "favourite", "style", "colour", "brand", "note"},
    "dislikes": {"dislikes", "never", "avoids"},
}
TASTES = ("colour", "style")
SAME_PERSON = {
    "child": {f"{rank}{kin}" for rank in ("", "older_", "younger_") for kin in ("son", "daughter")},
    "son": {"child"},
    "daughter": {"child"},
    "partner": {"wife", "husband"},
    "wife": {"partner"},
    "husband": {"partner"},
    "grandchild": {"grandson", "granddaughter"},
    # Memories stored by 0.1.0 have one subject for each of these groups.
    **{each: {"grandchild"} for each in ("grandson", "granddaughter")},
    **{each: {"relative"} for each in ("niece", "nephew", "aunt", "uncle", "cousin")},
    **{f"{each}_in_law": {"in_law"} for each in ("mother", "father")},
    **{f"maternal_{each}": {each} for each in ("grandmother", "grandfather")},
}
STAND_INS = {
    "avoids": {"never", "diet", "dislikes", "only"},
    "diet": {"avoids", "never"},
    "brand": {"likes", "only"},
    "style": {"likes"},
    "address": {"city"},
    "city": {"address"},
    "delivery_note": {"delivery_place", "delivery_time", "carrier"},
    "delivery_place": {"delivery_note"},
    "delivery_time": {"delivery_note"},
    "carrier": {"delivery_note"},
}


def to(question: Question, memories: Sequence[Row]) -> list[Row]:
    """By attribute if it names one, and otherwise by its words."""
    for subjects in meant_by(question.subject):
        if found := _among(question, [each for each in memories if each.subject in subjects]):
            return found
    return []


def meant_by(subject: str) -> list[set[str]]:
    """Whom it can mean, the likeliest first. "My son" is either son; "my older son" may be on record as "my son"."""
    if subject == "self":
        return [{"self", "order"}]
    kin = subject.removeprefix("older_").removeprefix("younger_")
    if kin != subject:
        return [{subject}, {kin}]
    return [{kin, f"older_{kin}", f"younger_{kin}"}, *([SAME_PERSON[kin]] if kin in SAME_PERSON else [])]


def _among(question: Question, own: Sequence[Row]) -> list[Row]:
    specific = [name for name in question.attributes if name not in BROAD]
    if found := [each for each in own if each.attribute.name in specific]:
        latest = max(each.stated_at for each in found)
        since = [each for each in own if each.stated_at > latest and is_taste_in(each, specific)]
        refused = [each for each in own if "avoids" in specific and each.attribute.name in ("never", "dislikes")]
        return since + by_words(question, refused) + (by_words(question, found) or found)
    if specific:
        stand_ins = {other for name in specific for other in STAND_INS.get(name, ())}
        return (
            [each for each in own if is_taste_in(each, specific)]
            + [each for each in own if each.attribute.name in stand_ins and not is_taste_in(each, [*specific, *TASTES])]
        ) or by_words(question, [each for each in own if each.attribute.name == "note"])
    if question.attributes:
        broad = [each for each in own if each.attribute.name in BROAD[question.attributes[0]]]
        return by_words(question, own) or broad
    return by_words(question, own)


def by_words(question: Question, memories: Sequence[Row]) -> list[Row]:
    """Those that share the most words with it."""
    shared = {each: len(question.words & set(lexical.words(f"{each.topic} {each.value}"))) for each in memories}
    most = max(shared.values(), default=0)
    return [each for each, count in shared.items() if count == most > 0]


def is_taste_in(memory: UserMemory | PastValue, names: Sequence[str]) -> bool:
    """Whether it is a free statement about one of these attributes, as "I like blue" is about colour."""
    free = memory.attribute.name in ("likes", "only", "note", "favourite")
    return free and not extraction.kinds(f"{memory.topic} {memory.value}").isdisjoint(names)
