"""What is read without the tagger: a shop's own patterns, "remember that...", and instructions to the assistant."""

from collections.abc import Iterator

from memory import catalogue
from memory.catalogue import Attribute
from memory.extraction import mentions, scope
from memory.extraction.candidate import LONGEST_VALUE, Candidate
from memory.extraction.cues import CUES, has
from memory.extraction.scope import CLAUSE_END, SENTENCE_END, Passage
from memory.extraction.statements import trimmed

MOST_CLAUSES, LONGEST_CLAUSE = 40, 400
REMEMBER_WITHIN = 16  # characters from the start of its sentence: "please can you remember"


def by_shops_patterns(passage: Passage) -> Iterator[tuple[Candidate, range]]:
    """Each statement, and where its value stands."""
    if own := [each for each in catalogue.attributes().values() if each.phrases]:
        for start, end in passage.parts(CLAUSE_END)[:MOST_CLAUSES]:
            if not has("asks", passage.folded[start:end]):
                end = start + len(passage.folded[start:end][:LONGEST_CLAUSE].rstrip(" ,.;!。\n"))
                yield from (found for each in own if (found := _matched(passage, each, start, end)))


def instructions(passage: Passage) -> Iterator[Candidate]:
    """They are kept from the assistant, and shown to staff."""
    if has("instruction", passage.folded):
        for start, end in passage.parts(SENTENCE_END):
            if has("instruction", passage.folded[start:end]):
                yield from _note(passage.text[start:end], instruction=True)


def asked_to_remember(passage: Passage) -> Iterator[Candidate]:
    """ "Remember that I work nights" is kept in the customer's words. "Remember to ship it" is a request."""
    for start, end in passage.parts(SENTENCE_END) if has("remember", passage.folded) else ():
        asked = CUES["remember"].search(passage.folded, start, end)
        if (
            not asked
            or asked.start() - start > REMEMBER_WITHIN
            or scope.is_unasserted(passage, end - 1, end, personal=True)
        ):
            continue
        words = passage.text[asked.end() : end].strip(" ,:，：").removeprefix("that ")
        note = Passage(words)
        about_someone = any(each.start == 0 and each.kind in (mentions.SELF, "relative") for each in note.people)
        if has("rights", note.folded) and about_someone:
            yield from _note(words, instruction=True)
        elif about_someone and not any(has(cue, note.folded) for cue in ("asks", "purchase", "once")):
            recalling = any(
                each.who == mentions.SELF and start <= each.start < asked.start() for each in passage.people
            )
            if len(note.folded.encode()) > 14 and not (recalling and note.folded.isascii()):
                yield from _note(words, instruction=False)


def _matched(passage: Passage, attribute: Attribute, start: int, end: int) -> tuple[Candidate, range] | None:
    """A pattern is tried at the start of the clause, after each person named, and after each adverb that follows."""
    named = [each for each in passage.people if start <= each.start < end]
    for place in (start, *(each.end for each in named)):
        while place < end:
            place += passage.folded[place] == " "
            for phrase in attribute.phrases:
                if match := phrase.pattern.match(passage.folded, place, end):
                    span = match.span() if phrase.implied else match.span("value")
                    value = phrase.implied or trimmed(passage.text[slice(*span)])[:LONGEST_VALUE]
                    who = next((each.who for each in reversed(named) if each.start < span[0]), mentions.SELF)
                    unasserted = who == mentions.PRONOUN or scope.is_unasserted(passage, *span, personal=True)
                    if unasserted or not any(map(str.isalnum, value)):
                        return None
                    hedged, ends = scope.is_hedged(passage, span[0]), phrase.withdraws
                    found = Candidate(subject=who, attribute=attribute.name, value=value, hedged=hedged, withdraws=ends)
                    return found, range(start, end)
            adverb = CUES["adverb"].match(passage.folded, place, end)
            place = adverb.end() if adverb else end
    return None


def _note(words: str, *, instruction: bool) -> Iterator[Candidate]:
    if any(map(str.isalnum, value := trimmed(words)[:LONGEST_VALUE])):
        yield Candidate(attribute="note", value=value, confidence=0.7, instruction=instruction)
