"""Which of the things that are held about the customer a request to forget names."""

from chat.readers.builtin.asking import Ask
from chat.readers.builtin.parsing import Parsed
from chat.understanding.guessing import CERTAIN
from chat.understanding.wordlists import cues
from chat.view import View
from language import lexical, options
from language.data import LANGUAGES, fold
from memory import extraction
from memory.facts import Fact, label


def keys(parsed: Parsed, asks: list[Ask], reading: extraction.Reading, view: View) -> tuple[str, ...]:
    """By value or by label; failing both, all about a relative. Nothing, if the words may be about an order."""
    deleting = [each for each in parsed.clauses if each.has("deleting") and not each.has("not_deleting")]
    if not deleting or not _is_about_memory(parsed, asks, reading, view):
        return ()
    near = [each for each in parsed.clauses if each in deleting or each.end in {one.start for one in deleting}]
    held = [each for each in view.facts if each.subject not in spared(parsed)]
    for clauses in (deleting, near):
        folded = " ".join(each.folded for each in clauses)
        if not cues.has("sparing", folded) and (named := _named(folded, held)):
            changed = {each.key: each.value for each in reading.statements if not each.withdraws}
            return tuple(each.key for each in named if options.same(changed.get(each.key, each.value), each.value))
    return ()


def spared(parsed: Parsed) -> set[str]:
    """The relatives whose facts it says to keep."""
    keeping = [each for each in parsed.clauses if each.has("sparing") and not each.has("deleting")]
    return {who for each in keeping for who in extraction.people(each.folded)}


def _is_about_memory(parsed: Parsed, asks: list[Ask], reading: extraction.Reading, view: View) -> bool:
    if reading.forget and (reading.forget.scope == "everything" or reading.forget.about.wants == "said"):
        return False
    if reading.forget or parsed.has("on_file") or any(each.label == "memory.forget" for each in asks):
        return True
    wants_more = any(each.family != "memory" and (each.chance >= CERTAIN or each.by_its_verb) for each in asks)
    return not (wants_more or parsed.items or parsed.has("the_order") or view.state.in_hand)


def _named(folded: str, facts: list[Fact]) -> list[Fact]:
    people = set(extraction.people(folded))
    people |= {each.subject for each in facts if each.key.endswith(".name") and _has_value(folded, each)} - {"self"}
    theirs = [each for each in facts if each.subject in people] if people else facts
    by_value = [each for each in theirs if _has_value(folded, each) and not (people and each.key.endswith(".name"))]
    by_label = [each for each in theirs if _has_label(folded, each)]
    if not (by_value or by_label) and cues.has("size_words", folded):
        by_label = [each for each in theirs if each.key.endswith("_size")]
    if not people and len({each.subject for each in by_label}) > 1:
        by_label = [each for each in by_label if each.subject == "self"]
    if not people and cues.has("mine", folded):
        by_label = [each for each in by_label if each.subject == "self"]
        by_value = [each for each in by_value if each.subject == "self"] or by_value
    return list(dict.fromkeys([*by_value, *by_label])) or (theirs if people and cues.has("all_about", folded) else [])


def _has_value(folded: str, fact: Fact) -> bool:
    """Whole, or for a phrase, most of its words."""
    words = set(lexical.words(fact.value))
    shared = words & set(lexical.words(folded))
    is_whole = bool(options.find(folded, [fact.value])) or (not fact.value.isascii() and fold(fact.value) in folded)
    return is_whole or (len(shared) > 1 and len(shared) > len(words) / 2)


def _has_label(folded: str, fact: Fact) -> bool:
    """Not for an attribute with many values, where the label does not say which."""
    _, name, *topic = fact.key.split(".")
    labels = [fold(label(f"self.{name}", language)) for language in LANGUAGES]
    return not topic and bool(options.find(folded, labels))
