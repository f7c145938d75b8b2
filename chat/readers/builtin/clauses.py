"""Cuts a message into clauses, with or without punctuation, and finds the requests that one says it is not making."""

import re
from collections.abc import Sequence
from itertools import pairwise

from chat.understanding.wordlists import VERBS, Span, cues, verbs_in
from language.lexical import HAN

# After punctuation, but not within 3.50 or 1,000; and at a space before Chinese, unless it follows a long number.
BREAK = re.compile(rf"(?<=[!?;。\n])|(?<=[,.])(?![\d.])|(?<=[{HAN}],)| - |(?<=[{HAN}a-z\d\]])(?<!\d{{5}}) +(?=[{HAN}])")
SHORTEST_START = 3  # words, or twice as many Chinese characters


def split(folded: str, names: Sequence[Span] = ()) -> list[Span]:
    edges = sorted({0, len(folded), *(match.end() for match in BREAK.finditer(folded))})
    edges = sorted({*edges, *(at for start, end in pairwise(edges) for at in _at_names(folded, start, end, names))})
    spans = [span for start, end in pairwise(edges) for span in _at_openers(folded, start, end)]
    return [(start, end) for start, end in spans if any(character.isalnum() for character in folded[start:end])]


def negated(folded: str) -> set[str]:
    """The tasks whose verb follows a negation: "I don't want a refund or an exchange", 别退了."""
    scorned = cues.value("scorned", folded)
    found = verbs_in(folded[scorned]) if scorned else set()
    for negation in cues["negation"].finditer(folded):
        if _is_a_question(folded[: negation.start()], folded[negation.start() :]):
            continue
        rest = folded[negation.end() :]
        while step := cues["negated_filler"].match(rest := re.sub(r"^ |^(n?or|或者?|和)\b", "", rest)) or _verb(
            rest, found
        ):
            rest = rest[step.end() :]
    return found


def _verb(text: str, found: set[str]) -> re.Match[str] | None:
    for task in VERBS:
        if match := cues[task].match(text):
            found.add(task)
            return match
    return None


def _at_names(folded: str, start: int, end: int, names: Sequence[Span]) -> list[int]:
    """Chinese runs on with no joining word, as in 卫衣换大号裤子退掉. Each item there comes before its own verb."""
    within = sorted(span for span in names if start <= span[0] < end and not folded[slice(*span)].isascii())
    cuts = []
    for (_, first_ends), (second, second_ends) in pairwise(within):
        between, after = folded[first_ends:second], verbs_in(folded[second_ends:end])
        leads_to_it = any(match.end() >= len(between) - 1 for match in cues["wanting"].finditer(between))
        cuts += [second] if (before := verbs_in(between)) and after - before and not leads_to_it else []
    return cuts


def _at_openers(folded: str, start: int, end: int) -> list[Span]:
    text, cuts = folded[start:end], [0]
    joins = [*cues["conjunction"].finditer(text), *cues["further"].finditer(text)]
    joins += [match for match in re.finditer(r"\b(and|n) ", text) if _starts_a_request(text, match)]
    places = {match.start() for match in joins}
    places |= {match.start() for match in cues["opener"].finditer(text) if _opens(text, match.start())}
    for place in sorted(places):
        if (
            _length(text[cuts[-1] : place]) >= SHORTEST_START - (place in {m.start() for m in joins})
            and _length(text[place:]) > 1
        ):
            cuts.append(place)
    return [(start + first, start + last) for first, last in pairwise([*cuts, len(text)])]


def _opens(text: str, at: int) -> bool:
    """Not after a word that needs more, nor in "the lamp I bought"."""
    last = re.search(rf"([a-z']+|[{HAN}]) ?$", text[:at])
    return not (last and cues["joining"].fullmatch(last[1])) and not cues["of_a_purchase"].match(text, at)


def _length(text: str) -> float:
    return len(re.findall(r"[a-z\d'\[\]:]+", text)) + len(re.findall(f"[{HAN}]", text)) / 2


def _is_a_question(before: str, from_the_negation: str) -> bool:
    """As in "why don't you refund it", "can you not return these" and 能不能退."""
    if from_the_negation.startswith("不"):
        return bool(before) and before[-1] == from_the_negation[1:2] and not before.endswith("不是")
    return from_the_negation[0] in "dc" and re.search(r"\b(why|you|they|u) ?$", before) is not None


def _starts_a_request(text: str, conjunction: re.Match[str]) -> bool:
    """Also in "the tent refunded and the chair replaced"."""
    if cues["and_then"].match(text, conjunction.end()):
        return True
    before, after = verbs_in(text[: conjunction.start()]), verbs_in(text[conjunction.end() :])
    return bool(before and after - before)
