"""The built-in extractor: tries the catalogue's phrases wherever a statement may begin, and judges the context."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, pairwise
from typing import Any

from language import dates
from language.lexical import HAN
from memory import catalogue
from memory.catalogue import Attribute, Phrase
from memory.extraction import clauses
from memory.extraction.candidate import LONGEST_VALUE, Candidate
from memory.extraction.clauses import Opening, Passage
from memory.grammar import cue, fold, has

MOST_CANDIDATES = 20
OPEN_ENDED = {"avoids", "only", "never", "dislikes", "likes"}


@dataclass(frozen=True)
class Hit:
    """A phrase of the catalogue, found in a clause."""

    attribute: Attribute
    phrase: Phrase
    match: re.Match[str]
    opening: Opening
    clause: Passage
    sentence: Passage

    @property
    def before(self) -> str:
        return self.clause.folded[: self.opening.start]

    @property
    def value(self) -> Passage:
        if self.phrase.implied:
            return Passage.of(self.phrase.implied)
        return self.clause.cut(*self.match.span("value")).without_trailer()


def extract(text: str, at: datetime) -> list[Candidate]:
    """What `text`, written at the local time `at`, states about its writer and their family."""
    found: list[Candidate] = []
    speakers = _Speakers()
    sensitive = any(has(kind, Passage.of(text).folded) for kind in ("condition", "sensitive"))
    for sentence in clauses.sentences(text):
        if has("instruction", sentence.folded):
            found += _note(sentence.trimmed(), instruction=True)
        elif has("forget", sentence.folded):
            found += _replacements(sentence, speakers, at)
        else:
            stated = [each for hit, who in _hits(sentence, speakers) for each in _candidates(hit, who, at, sensitive)]
            found += stated or _asked_to_remember(sentence) or _lifted(sentence)
    found = found or _across_clauses(text, at)
    named = [each for each in found if not cue("sensitive").fullmatch(fold(each.value))]
    found = named if any(each.withdraws for each in named) else found  # "not allergic" then means that one
    return list({(each.key, each.withdraws): each for each in found}.values())[:MOST_CANDIDATES]


def stances(text: str) -> list[Candidate]:
    """For a message known to tell us something, in which `extract` found nothing: its tastes and rules, verbatim."""
    doubts = ("hedge", "condition", "this_order", "rights", "passing", "forget", "instruction", "not_a_stance")
    return [
        note
        for sentence in map(Passage.trimmed, islice(clauses.sentences(text), MOST_CANDIDATES))
        if "?" not in fold(text) and has("stance", sentence.folded) and _is_plain(sentence)
        if not any(has(kind, sentence.folded) for kind in doubts)
        if all(each.subject == "self" for each in clauses.mentions(sentence.folded))
        for note in _note(sentence, instruction=False, sensitive=has("sensitive", sentence.folded))
    ]


class _Speakers:
    """Who a clause with no subject, or with "she", is about."""

    def __init__(self) -> None:
        self.latest: str | None = "self"
        self.relative: str | None = None

    def meet(self, opening: Opening) -> str | None:
        if opening.subject == "earlier":
            self.latest = self.relative
        elif opening.subject:
            self.latest = opening.subject
            self.relative = self.relative if opening.subject == "self" else opening.subject
        return self.latest


def _hits(sentence: Passage, speakers: _Speakers) -> Iterator[tuple[Hit, str]]:
    supposing = False
    for clause in clauses.clauses(sentence):
        if has("counterfactual", clause.folded) or (supposing and has("consequence", clause.folded)):
            return
        supposing = supposing or has("supposition", clause.folded)
        pending, read = clauses.openings(clause.folded), 0
        while pending:
            opening = pending.pop(0)
            if (
                opening.start >= read
                and (subject := speakers.meet(opening))
                and (hit := _hit(opening, clause, sentence))
            ):
                size = _loose_hit(clause, sentence) if hit.attribute.name == "likes" else None
                yield size if size and size.attribute.category == "sizes" else hit, subject
                read = max(hit.match.end(), opening.start + 1)
                if not any(0 <= later.start - read <= 1 for later in pending):
                    pending = sorted([Opening(read, read), *pending], key=lambda each: each.start)
        if not read and speakers.latest and (hit := _loose_hit(clause, sentence)):
            yield hit, speakers.latest


def _replacements(sentence: Passage, speakers: _Speakers, at: datetime) -> list[Candidate]:
    """The new value in "forget my old size, I'm a 43 now"."""
    *_, request = cue("forget").finditer(sentence.folded)
    rest = sentence.cut(request.end())
    if not (boundary := cue("clause_end").search(rest.folded)):
        return []
    hits = _hits(rest.cut(boundary.end()), speakers)
    stated = [each for hit, who in hits for each in _candidates(hit, who, at, sensitive=False)]
    return [
        each
        for each in stated
        if not (each.withdraws or each.ended)
        if not catalogue.attribute(each.attribute).many or (each.changed and each.attribute == "likes")
    ]


def _across_clauses(text: str, at: datetime) -> list[Candidate]:
    """One clause names the topic and the next gives the value: "We moved. Ghent this time"."""
    whole = Passage.of(text)
    doubts = ("forget", "instruction", "supposition", "counterfactual", "unreal_before", "asks", "one_purchase")
    if len(text) > clauses.LONGEST_CLAUSE or any(has(kind, whole.folded) for kind in doubts):
        return []
    subjects = {each.subject for each in clauses.mentions(whole.folded)} - {"self", "earlier"}
    parts = [clause for sentence in clauses.sentences(text) for clause in clauses.clauses(sentence)]
    for first, second in pairwise(parts if len(subjects) <= 1 else []):
        joined = Passage.of(f"{first.original} {second.original}")
        if hit := _loose_hit(joined, joined):
            return list(_candidates(hit, next(iter(subjects), None) or "self", at, sensitive=False))
    return []


def _loose_hit(clause: Passage, sentence: Passage) -> Hit | None:
    """With no known phrase to go by, only a plain statement counts. The 41 of "from 41 to 42" is passed over."""
    folded = cue("former_value").sub(lambda former: " " * len(former[0]), clause.folded)
    for language in ("zh", "en") if re.search(f"[{HAN}]", clause.folded) else ("en",):
        for attribute, phrase in catalogue.loose_phrases(language):
            if (match := phrase.pattern.match(folded)) and _is_plain(clause) and not has("not", folded):
                return Hit(attribute, phrase, match, Opening(0, 0), clause, sentence)
    return None


def _is_plain(words: Passage) -> bool:
    return not any(has(kind, words.folded) for kind in ("asks", "unreal_before", "counterfactual", "one_purchase"))


def _hit(opening: Opening, clause: Passage, sentence: Passage) -> Hit | None:
    rest = clause.folded[opening.start :]
    starts = clauses.predicate_starts(clause.folded, opening.end)
    for language in ("zh", "en") if re.search(f"[{HAN}]", rest) else ("en",):
        for attribute, phrase in catalogue.phrases(language):
            for match in filter(None, (phrase.pattern.match(clause.folded, start) for start in starts)):
                hit = Hit(attribute, phrase, match, opening, clause, sentence)
                if _is_asserted(hit) and _is_lasting(hit):
                    return hit
    return None


def _is_asserted(hit: Hit) -> bool:
    """Not asked, supposed, reported or long past."""
    if has("unreal_before", hit.before):
        return False
    return has("polite", hit.clause.folded) or not (
        has("question_before", hit.before)
        or has("question_within", hit.match[0])
        or has("question_after", hit.clause.folded[hit.match.end() :])
        or (hit.attribute.statement and hit.match[0].rstrip().endswith("?"))
    )


def _is_lasting(hit: Hit) -> bool:
    """Not a request, and not a mood about one purchase."""
    if not any(map(str.isalnum, hit.value.folded)):
        return False
    if hit.attribute.name == "style" and has("also", hit.clause.folded):
        return False  # one more taste, which must not replace the first
    if hit.attribute.name not in OPEN_ENDED or hit.phrase.implied:
        return True
    verb = hit.clause.folded[hit.opening.start : hit.match.start("value")]
    return not has("not_a_stance", verb) and not has("passing", hit.value.folded)


def _candidates(hit: Hit, subject: str, at: datetime, sensitive: bool) -> Iterator[Candidate]:
    attribute, clause = hit.attribute, hit.clause.folded
    lasting = has("lasting", hit.sentence.folded)
    if attribute.kind != "fact" and attribute.name != "avoids":
        for_now = has("this_order", clause) or (has("this_order", hit.sentence.folded) and not lasting)
        subject = "order" if for_now or (attribute.wish and not lasting) else "self" if attribute.wish else subject
    validity = _validity(hit, at)
    hedged = _is_hedged(hit) or (has("planned", clause) and "valid_from" not in validity)
    for topic, value, displaces in _values(hit):
        if not has("condition", Passage.of(value).folded) and any(map(str.isalnum, value)):
            yield Candidate(
                subject=subject,
                attribute=attribute.name,
                topic=topic,
                value=value[:LONGEST_VALUE],
                displaces=displaces,
                confidence=0.4 if hedged else 0.8 if attribute.statement or hit.phrase.implied else 0.9,
                sensitive=sensitive
                and (attribute.kind == "constraint" or attribute.name in {*OPEN_ENDED, "skin_type"}),
                hedged=hedged,
                withdraws=hit.phrase.withdraws,
                changed=has("changed", clause),
                ended=has("ended", clause),
                **validity,
            )


def _is_hedged(hit: Hit) -> bool:
    """Doubt counts in the statement's own clause, or as an afterthought that ends the sentence."""
    last = list(clauses.clauses(hit.sentence))[-1].folded
    afterthought = len(last.encode()) < 24 and has("hedge", last)
    return afterthought or has("hedge", hit.clause.folded[: hit.match.end() + 16])


def _values(hit: Hit) -> Iterator[tuple[str, str, str]]:
    """Each topic, its value, and the rival that it displaces."""
    value = hit.value
    if hit.phrase.withdraws or not hit.attribute.many:
        yield "", unicodedata.normalize("NFKC", value.original).strip(), ""
    elif hit.attribute.statement:
        rival = cue("displaced").search(value.folded)
        topic, displaces = (value.folded[: rival.start()], value.folded[rival.end() :]) if rival else (value.folded, "")
        yield topic, _statement(hit, rival.start() if rival else None), displaces
    elif hit.attribute.name == "avoids":
        items = [item.without_trailer().original.strip() for item in value.split("list_separator")]
        is_list = all(len(item.split()) <= 2 for item in items)
        yield from (("", item, "") for item in (items if is_list else [value.original]))
    else:
        yield hit.match.groupdict().get("topic") or "", value.original, ""


def _statement(hit: Hit, rival: int | None) -> str:
    """The customer's own clause. After a change of mind it stops short of the taste that was given up."""
    end = hit.match.start("value") + rival if rival and has("changed", hit.clause.folded) else hit.match.end()
    only_one = not any(mention.start < hit.opening.start for mention in clauses.mentions(hit.clause.folded))
    start = 0 if only_one and not has("condition", hit.before) and len(hit.before) < 40 else hit.opening.start
    return hit.clause.cut(start, end).trimmed().original


def _validity(hit: Hit, at: datetime) -> dict[str, Any]:
    clause = hit.clause.folded
    temporary = has("until", clause) and (hit.attribute.name == "away" or not has("planned", clause))
    periods = dates.find_periods(clause, at, future=temporary or has("planned", clause))
    if not periods or hit.attribute.name in ("birthday", "delivery_time"):
        return {}
    if temporary and periods[-1].end > at and not re.search("搬|moved", clause):
        return {"valid_until": periods[-1].end}
    return {"valid_from": periods[0].start} if hit.attribute.name in ("city", "address") else {}


def _asked_to_remember(sentence: Passage) -> list[Candidate]:
    """ "Remember that ..." keeps anything, in the customer's words."""
    asked = cue("remember").match(sentence.folded)
    if not asked or has("condition", sentence.folded) or has("question_within", sentence.folded):
        return []
    note = sentence.cut(asked.end()).without_trailer()
    return _note(note, instruction=has("rights", note.folded))


def _lifted(sentence: Passage) -> list[Candidate]:
    """It takes back whichever constraint it names, and does nothing if it names none."""
    if not has("lifting", sentence.folded) or has("asks", sentence.folded) or has("unreal_before", sentence.folded):
        return []
    named = [each.subject for each in clauses.mentions(sentence.folded) if each.subject and each.subject != "self"]
    if "earlier" in named:
        return []
    subject, words = named[0] if named else "self", sentence.trimmed().original[:LONGEST_VALUE]
    return [Candidate(subject=subject, attribute="avoids", value=words, withdraws=True)] if words else []


def _note(words: Passage, *, instruction: bool, sensitive: bool = False) -> list[Candidate]:
    if not any(map(str.isalnum, words.folded[:LONGEST_VALUE])):
        return []
    return [
        Candidate(
            attribute="note",
            value=words.original[:LONGEST_VALUE],
            confidence=0.7,
            instruction=instruction,
            sensitive=sensitive,
        )
    ]
