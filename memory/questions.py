"""Which remembered things a question, or a request to forget, is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.db.models import QuerySet

from language import lexical
from memory import catalogue, grammar
from memory.extraction import clauses
from memory.models import PastValue, UserMemory
from sessions_app.models import Message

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


@dataclass(frozen=True)
class Question:
    subject: str
    attributes: list[str]  # those that it names, or else those that it hints at
    words: set[str]  # what is left of it without the asking

    @property
    def key(self) -> str | None:
        return f"{self.subject}.{self.attributes[0]}" if self.attributes else None


def earlier(message: Message) -> QuerySet[Message]:
    """What the customer wrote before it in the same session, the latest first."""
    said = Message.objects.filter(session=message.session_id, role=Message.Role.CUSTOMER)
    return said.filter(pk__lt=message.pk).order_by("-pk")


def is_about_memory(folded: str) -> bool:
    if not grammar.has("asks", folded):
        return False
    if grammar.has("asks_all", folded) or grammar.has("asks_past", folded):
        return True
    about_self = grammar.has("asks_self", folded) and not grammar.has("asks_shop", folded)
    return about_self and bool(read(folded).attributes)


def read(folded: str) -> Question:
    relatives = [each.subject for each in clauses.mentions(folded) if each.subject not in ("self", "earlier")]
    catalogued = catalogue.attributes().values()
    named = [each.name for each in catalogued if each.names.search(folded)]
    hinted = [each.name for each in catalogued if each.asks.search(folded)]
    specific = [name for name in hinted if name not in BROAD]
    rest = grammar.cue("relative", section="subjects").sub(" ", folded)
    words = set(lexical.words(grammar.cue("question_filler").sub(" ", rest)))
    return Question(
        str(relatives[0]) if relatives else "self", named or _closest(specific, folded) or hinted[:1], words
    )


def answers(question: Question, memories: Sequence[Row]) -> list[Row]:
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


def _closest(names: list[str], folded: str) -> list[str]:
    """ "What size shoes?" hints at every size, and most fully at one."""

    def length(name: str) -> int:
        asks = catalogue.attribute(name).asks
        return max(len(match[0]) for start in range(len(folded)) if (match := asks.match(folded, start)))

    lengths = {name: length(name) for name in names}
    return [name for name in names if lengths[name] == max(lengths.values())]


def is_taste_in(memory: UserMemory | PastValue, names: list[str]) -> bool:
    """Whether it is a free statement about one of these attributes, as "I like blue" is about colour."""
    value, wanted = grammar.fold(memory.value), map(catalogue.attribute, names)
    free = memory.attribute.name in ("likes", "only", "note", "favourite")
    return free and any(
        each.values.search(value) or (each.asks if each.category == "tastes" else each.names).search(value)
        for each in wanted
    )


def label_words(names: list[str]) -> set[str]:
    """The words that only name these attributes, such as "allergies"."""
    return set(lexical.words(" ".join(grammar.data(each)["asking_words"] for each in grammar.LANGUAGES))) | {
        word
        for name in names
        for each in grammar.LANGUAGES
        for word in lexical.words(catalogue.attribute(name).label(each))
    }
