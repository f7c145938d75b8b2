"""Makes candidates for memory of the values that the tagger found and the scope rules allow."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from language import dates, thesaurus
from language.data import fold
from language.pii import REFERENCE
from memory import catalogue
from memory.catalogue import Attribute
from memory.extraction import features, mentions, scope
from memory.extraction.candidate import LONGEST_VALUE, Candidate
from memory.extraction.cues import CUES, has
from memory.extraction.questions import SIZES
from memory.extraction.scope import Passage
from memory.extraction.tagger import Tags, Value

# By the tagger's certainty, a value is offered, kept unless it would replace another, or simply kept.
OFFER, KEEP, SURE = 0.45, 0.65, 0.8
SENSITIVE_WORDING, SENSITIVE_MEANING = 0.2, 0.36  # low, because doubt counts as health or belief
SENSITIVE_NOUN = 0.45  # Alone, the name of an ingredient is near to that of a medicine.
PLAUSIBLE = 0.1  # from this chance, a size may be of the kind that was told before it
LIST_SLACK = 18  # bytes

PUNCTUATION = " ,.:;!?~-，。：；、！？～…\n"
NUMERALS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
NUMBER = rf"[\d一两二三四五六七八九十百千万]|\b(?:{NUMERALS}|\w+teen|\w+ty)"
LETTER_SIZE = r"(?<![a-z])(?:x*[sl]|m)(?![a-z])|small|medium|large|[大中小均]"
SHAPES = {
    **dict.fromkeys(("shoe_size", "height", "weight", "age", "tax_number"), NUMBER),
    **dict.fromkeys(("clothing_size", "trouser_size"), f"{NUMBER}|{LETTER_SIZE}"),
    **dict.fromkeys(("email", "invoice_email"), r"\[email:"),
    "budget": f"{NUMBER}|hundred|thousand|grand",
    "address": r"\[address:",
    "phone": r"\[phone:",
}
CHILDRENS_CLOTHES = range(59, 181)  # sizes by height, which no shoe has
REFUSALS = ("dislikes", "never", "delivery_note")  # "not Evri" states one of these
ANYBODYS = ("name", "age", "birthday", "height", "occupation", "city", "hometown", "phone", "email")
LIKINGS = ("colour", "brand", "style")
# The tagger may hesitate between these without doubting that there is something to keep.
AKIN = (
    {"likes", "only", "colour", "brand", "style", "favourite", "diet"},
    {"dislikes", "never", "avoids", "delivery_note"},
)


@dataclass(frozen=True)
class Context:
    passage: Passage
    tags: Tags
    at: datetime
    earlier: Sequence[str]


def found(context: Context) -> Iterator[Candidate]:
    for value in context.tags.values:
        if value.role in ("value", "once", "ended") and (candidate := _candidate(context, value)):
            yield candidate


def fits(name: str, words: str) -> bool:
    """Whether the words can be a value of that attribute at all: a shoe size has a number."""
    if name not in catalogue.attributes() or not any(map(str.isalnum, words)) or has("condition", fold(words)):
        return False
    if name == "shoe_size" and words.isdecimal() and int(words) in CHILDRENS_CLOTHES:
        return False
    if name not in SHAPES:
        return not REFERENCE.search(words)
    return bool(re.search(SHAPES[name], fold(words))) and not mentions.people(words)  # "38 hubby 45" is two sizes


def is_sensitive(passage: Passage, tags: Tags, *, noun: bool = False) -> bool:
    by_meaning = tags.sensitivity >= (SENSITIVE_NOUN if noun else SENSITIVE_MEANING)
    learnt = by_meaning or tags.likelihood("sensitive") >= SENSITIVE_WORDING
    return learnt or has("condition", passage.folded)


def _candidate(context: Context, value: Value) -> Candidate | None:
    passage = context.passage
    words = passage.text[value.start : value.end].strip(PUNCTUATION)
    if words == passage.text.strip(PUNCTUATION + "<>()"):  # a value alone answers some question of ours
        return None
    name, certainty = _attribute(context, value, words)
    attribute = catalogue.attribute(name)
    if certainty < OFFER or scope.is_unasserted(passage, value.start, value.end, personal=attribute.personal):
        return None
    if value.role != "ended" and name not in REFUSALS and scope.is_denied(passage, value.start):
        return None
    if name == "avoids" and value.role != "ended" and not scope.is_turned_down(passage, value.start):
        if not scope.turns_down(passage.sentence(value.start), bare_no=False):
            return None
        certainty = certainty if _is_listed(passage, value) else min(certainty, OFFER)
    if (
        name == "avoids"
        and has("allergy", passage.clause(value.start))
        and not has("asks", passage.clause(value.start))
    ):
        certainty = max(certainty, KEEP)  # To miss an allergy costs more than to ask about one.
    if name in LIKINGS and value.role != "ended" and scope.is_denied_after(passage, value.end):
        certainty = min(certainty, OFFER)  # "brown is no good"
    subject, inferred = _subject(context, value, attribute)
    fields = _wording(context, value, attribute, words)
    if not subject or not fields:
        return None
    if subject == "self" and name in ANYBODYS and scope.describes_another(passage, value.start, value.end):
        return None
    clause = passage.clause(value.start)
    validity = _validity(clause, name, context.at)
    if name == "away" and not validity:  # With no end, it is usually an excuse for something past.
        return None
    hedged = scope.is_hedged(passage, value.start) or (name == "city" and has("planned", clause) and not validity)
    beside_the_point = subject == "order" or hedged or has("purchase", clause)
    protects = attribute.kind == "constraint" or attribute.statement or name == "skin_type"
    if certainty < KEEP and (beside_the_point or (not protects and is_sensitive(passage, context.tags))):
        return None  # not worth a question
    return Candidate(
        subject=subject,
        attribute=name,
        confidence=0.4 if hedged else round(min(certainty, 0.8 if attribute.statement else 0.9), 2),
        sensitive=protects
        and name != "budget"
        and (has("allergy", passage.folded) or is_sensitive(passage, context.tags)),
        hedged=hedged,
        doubtful=certainty < KEEP,
        unsure=(certainty < SURE and not (has("changed", clause) or scope.corrects_a_number(clause))) or inferred,
        withdraws=value.role == "ended",
        changed=has("changed", clause),
        ended=has("ended", clause),
        **fields,
        **validity,
    )


def _attribute(context: Context, value: Value, words: str) -> tuple[str, float]:
    """What it is a value of, and how certain that is, counting the attributes that are akin to it."""
    passage = context.passage
    name = next((name for name in value.attributes if fits(name, words)), "")
    akin = next((group for group in AKIN if name in group), {name})
    if name == "clothing_size" and not fits("shoe_size", words):
        akin = {"clothing_size", "shoe_size"}
    if name in (*LIKINGS, "dislikes") and value.role == "value" and scope.is_disliked(passage, value.start):
        name, akin = "dislikes", {*LIKINGS, *AKIN[1]}
    if name in SIZES and (kind := _kind_told_before(context, value)) and fits(kind, words):
        name, akin = kind, set(SIZES)
    certainty = value.certainty * sum(value.attributes.get(each, 0) for each in akin)
    untopical = name == "favourite" and not any(each.role == "topic" for each in context.tags.values)
    return "likes" if untopical or _is_one_taste_of_many(name, passage.clause(value.start)) else name, certainty


def _kind_told_before(context: Context, value: Value) -> str | None:
    """In "I take 44 in boots and my wife 38", the second person's size is of the same kind as the first's."""
    passage = context.passage
    start, _ = passage.around(value.start, scope.SENTENCE_END)
    earlier = [each for each in context.tags.values if start <= each.start < value.start]
    people = [each for each in passage.people if earlier and earlier[-1].end <= each.start < value.start]
    if not people or thesaurus.find(passage.folded[people[0].start : passage.around(value.start)[1]]):
        return None
    kind = next(iter(earlier[-1].attributes))
    return kind if kind in SIZES and value.attributes.get(kind, 0) >= PLAUSIBLE else None


def _is_listed(passage: Passage, value: Value) -> bool:
    """As nickel is in "allergic to wool, nickel and latex": its clause holds little else."""
    return len(passage.clause(value.start).encode()) - len(passage.text[value.start : value.end].encode()) < LIST_SLACK


def _is_one_taste_of_many(name: str, clause: str) -> bool:
    """ "I love teal" must not replace a favourite colour, nor "I also like rustic" a style."""
    if name in ("colour", "brand"):
        return has("liking", clause) and not has("favourite", clause)
    return name == "style" and has("also", clause)


def _subject(context: Context, value: Value, attribute: Attribute) -> tuple[str | None, bool]:
    """Whose it is, and whether that was taken from an earlier message."""
    passage = context.passage
    if attribute.name == "budget" and scope.is_for_a_gift(passage):
        return None, False
    if not attribute.personal:
        if attribute.name != "family" and (value.role == "once" or scope.is_for_one_order(passage, value.start)):
            return "order" if attribute.wish else None, False
        return "self", False
    named = [each for each in passage.people if not any(v.start <= each.start < v.end for v in context.tags.values)]
    relatives = [each for each in named if each.is_relative]
    if (value.relative > 0.5 or scope.is_not_own(passage)) and relatives:
        return ([each for each in relatives if each.start < value.start] or relatives[:1])[-1].who, False
    if value.relative > 0.5 or not named:  # "she wears 38", or a bare 穿43码
        before = [each for text in context.earlier[-2:] for each in mentions.find(fold(text)) if each.kind != "pronoun"]
        others = [each for each in before if each.who != mentions.SELF]
        if others and (value.relative > 0.5 or (others[-1] is before[-1] and attribute.name != "name")):
            return others[-1].who if others[-1].is_relative else None, True
        return None if value.relative > 0.5 else "self", False
    return None if scope.is_about_another(passage) else "self", False


def _wording(context: Context, value: Value, attribute: Attribute, words: str) -> dict[str, Any] | None:
    """The value as it is kept, and the topic for its key."""
    words = unicodedata.normalize("NFKC", words)[:LONGEST_VALUE]
    if value.role == "ended":
        return {"value": words, "topic": _household(words) if attribute.name == "family" else ""}
    if attribute.statement:
        return _statement(context, value, words)
    if attribute.name == "delivery_note":
        return _delivery_note(context, value, words)
    if attribute.name == "language":
        code = "zh" if has("chinese", fold(words)) else "en" if has("english", fold(words)) else ""
        return {"value": code} if code else None
    if attribute.name == "favourite":
        topics = [context.passage.text[each.start : each.end] for each in context.tags.values if each.role == "topic"]
        return {"value": words, "topic": topics[0]}
    return {"value": words, "topic": _household(words) if attribute.name == "family" else ""}


def _household(words: str) -> str:
    members = "|".join(CUES.entries("words", "household"))
    found = re.findall(rf"(?<![a-z])(?:{members})", fold(words))
    return found[-1] if found else ""


def _statement(context: Context, value: Value, topic: str) -> dict[str, Any]:
    """A taste is kept as the customer's own clause, which stops short of any reason of health or belief."""
    passage = context.passage
    start = max(each.start for each in context.tags.clauses if each.start <= value.start)
    end = min(each.end for each in context.tags.clauses if each.end >= value.end)
    for joint in CUES["conjunction"].finditer(passage.folded, start, end):
        before, after = passage.folded[start : joint.start()], passage.folded[joint.end() : end]
        if joint.end() <= value.start and (
            has("condition", before) or has("past", before) or _holds_value(context, start, joint.start())
        ):
            start = joint.end()
        elif joint.start() >= value.end and (is_sensitive(passage, context.tags) or mentions.find(after)):
            end = min(end, joint.start())
    rival = CUES["rival"].match(passage.folded[value.end : end].lstrip())
    displaces = passage.text[value.end : end].lstrip()[rival.end() :].strip() if rival else ""
    if rival and has("changed", passage.folded[start:end]):
        end = value.end  # after a change of mind, the taste that was given up is left out
    return {"value": trimmed(passage.text[start:end])[:LONGEST_VALUE] or topic, "topic": topic, "displaces": displaces}


def _delivery_note(context: Context, value: Value, topic: str) -> dict[str, Any]:
    """A courier's name alone would say the opposite of a ban, so the words that ban it are kept with it."""
    said = _statement(context, value, topic)["value"]
    if "carrier" in features.known_values(topic) and not has("not", fold(said)):
        said = trimmed(context.passage.text[slice(*context.passage.around(value.start, scope.SENTENCE_END))])
    return {"value": said[:LONGEST_VALUE], "topic": topic}


def _holds_value(context: Context, start: int, end: int) -> bool:
    return any(start <= each.start < end and each.certainty >= KEEP for each in context.tags.values)


def trimmed(words: str) -> str:
    """Without the punctuation around it, the courtesies before it and a conjunction after it."""
    words = words.strip(PUNCTUATION)
    last, _, word = words.rpartition(" ")
    if last and CUES["conjunction"].fullmatch(fold(word)):
        return trimmed(last)
    lead = CUES["courtesy"].match(fold(words)) or CUES["conjunction"].match(fold(words))
    return trimmed(words[lead.end() :]) if lead and words[lead.end() :][:1] in set(PUNCTUATION) else words


def _validity(clause: str, name: str, at: datetime) -> dict[str, Any]:
    if name not in ("away", "city", "address", "delivery_place"):
        return {}
    planned = has("planned", clause)
    temporary = name == "away" or (has("until", clause) and not planned)
    if not (periods := dates.find_periods(clause, at, future=temporary or planned)):
        return {}
    if temporary:
        return {"valid_until": periods[-1].end} if periods[-1].end > at else {}
    return {"valid_from": periods[0].start} if name in ("city", "address") else {}
