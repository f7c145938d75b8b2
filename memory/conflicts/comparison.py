"""Whether a new statement repeats or contradicts a memory. It compares words: similarity alone never merges."""

import re

from language import lexical
from memory import catalogue, extraction
from memory.extraction.candidate import Candidate, slug
from memory.models import Statement, UserMemory

FOR = {"likes", "only", "favourite", "colour", "style", "brand", "carrier"}
AGAINST = {"dislikes", "never", "avoids"}
MOST_GROWTH = 1.12


def same_words(one: str, other: str) -> bool:
    """Equal but for case, width, spacing, articles and plurals."""
    return _plain(one) == _plain(other)


def repeats(candidate: Candidate, memory: Statement) -> bool:
    subject, name, topic = catalogue.split(memory.key)
    if candidate.withdraws or (subject, name) != (candidate.subject, candidate.attribute):
        return False
    if memory.attribute.statement:
        return same_words(candidate.topic or candidate.value, topic) or same_words(candidate.value, memory.value)
    return same_words(candidate.value, memory.value) and (not topic or same_words(candidate.key, memory.key))


def contradicts(candidate: Candidate, memory: UserMemory) -> bool:
    """Whether `memory`, under another key or taken back outright, cannot stay if `candidate` is true."""
    new, old = candidate.attribute, memory.attribute.name
    if memory.subject != candidate.subject:
        return False
    about = candidate.topic if catalogue.attribute(new).statement and candidate.topic else candidate.value
    held = memory.topic if memory.attribute.statement else memory.value
    if new == old == "avoids" and candidate.lifts_every_allergy:
        return memory.sensitive  # "I'm not allergic any more" names no allergy
    if candidate.withdraws:
        return (new == old or {new, old} <= AGAINST or {new, old} <= FOR) and _one_within_other(about, held)
    if (new in FOR and old in AGAINST) or (new in AGAINST and old in FOR):
        return same_words(about, held) or (candidate.ended and _one_within_other(about, held))
    if new in FOR and old in FOR and candidate.key != memory.key and not same_words(about, held):
        displaced = bool(candidate.displaces) and same_words(candidate.displaces, held)
        return displaced or (candidate.changed and _same_choice(candidate, memory, about, held))
    return False


def is_outgrown(candidate: Candidate, memory: UserMemory) -> bool:
    """ "He's a 33 now" may leave doubt about the kind of size, but not beside his shoe size of 31."""
    sizes = [float(each) for each in (candidate.value, memory.value) if re.fullmatch(r"\d+(\.5)?", each)]
    same_size = candidate.key == memory.key and candidate.attribute.endswith("_size")
    return same_size and candidate.changed and len(sizes) == 2 and sizes[1] < sizes[0] <= sizes[1] * MOST_GROWTH


def _same_choice(candidate: Candidate, memory: UserMemory, about: str, held: str) -> bool:
    """Two answers to one question: light roast and dark roast, green and blue, only linen and only cotton."""
    if "only" in (candidate.attribute, memory.attribute.name):
        shared = set(lexical.words(candidate.value)) & set(lexical.words(memory.value))
        return candidate.attribute == memory.attribute.name and bool(shared - set(lexical.words("only 只 now 现在")))
    new, old = lexical.words(about), lexical.words(held)
    same_kind = bool(extraction.kinds(about) & extraction.kinds(held))
    bare = len(new) == len(old) == 1 or (len(new) <= 2 and not memory.attribute.many)
    return (len(new) > 1 and len(old) > 1 and new[-1] == old[-1]) or (same_kind and bare)


def _one_within_other(one: str, other: str) -> bool:
    first, second = set(lexical.words(slug(one))), set(lexical.words(slug(other)))
    return same_words(one, other) or (bool(first and second) and (first <= second or second <= first))


def _plain(text: str) -> str:
    return re.sub(r"(?<=[a-z]{3})s(?=_|$)|_(?!\d)", "", slug(text))
