"""Which remembered things answer a question, or are meant by a request to forget."""

from collections.abc import Sequence
from typing import TypeVar

from language import lexical
from memory import catalogue, grammar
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
    subjects = {"self", "order"} if question.subject == "self" else {question.subject}
    own = [each for each in memories if each.subject in subjects]
    specific = [name for name in question.attributes if name not in BROAD]
    if found := [each for each in own if each.attribute.name in specific]:
        latest = max(each.stated_at for each in found)
        since = [each for each in own if each.stated_at > latest and is_taste_in(each, specific)]
        return since + (by_words(question, found) or found)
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
    value, wanted = grammar.fold(memory.value), map(catalogue.attribute, names)
    free = memory.attribute.name in ("likes", "only", "note", "favourite")
    return free and any(
        each.values.search(value) or (each.asks if each.category == "tastes" else each.names).search(value)
        for each in wanted
    )


def label_words(names: Sequence[str]) -> set[str]:
    """The words that only name these attributes, such as "allergies"."""
    return set(lexical.words(" ".join(grammar.data(each)["asking_words"] for each in grammar.LANGUAGES))) | {
        word
        for name in names
        for each in grammar.LANGUAGES
        for word in lexical.words(catalogue.attribute(name).label(each))
    }
