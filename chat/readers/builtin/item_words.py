"""Which of the items that a message names it is about, and how many of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from chat.readers.builtin.mentions import ItemKey, Mention
from chat.readers.builtin.parsing import EDGES, Clause, Parsed
from chat.understanding import wordlists
from chat.understanding.guessing import CERTAIN, SURE
from chat.understanding.wordlists import cues
from language import data

Named = Mention[ItemKey]
# What may stand between a word such as "keep" and the item's name, and between two names in a list.
BETWEEN = r"(?: ?\b(?:the|my|that|this|those|both|a|one|\d)\b| ?(?:那个|这个|那|这|一[个件双]))*(?: [a-z]+)?? ?$"
LIST_JOINER = re.compile(r"\W*(and|n|&|or|plus|和|跟|与|及|、|还有)?( the| my)?\W*")


@dataclass(frozen=True)
class Selection:
    wanted: tuple[Named, ...] = ()
    kept: tuple[Named, ...] = ()  # named in order to leave them out


def select(parsed: Parsed, own: Sequence[Clause], others: Sequence[Clause], task: str) -> Selection:
    """`own` are the clauses that ask, and `others` those around them that belong to no other request."""
    named = [each for each in parsed.items if any(clause.holds(each) for clause in (*own, *others))]
    named = [each for each in named if not _is_compared(parsed, each)] or named
    kept = [each for each in named if _is_kept(parsed, each, own, task)]
    kept += [each for each in named if each not in kept and any(_listed_with(parsed, each, other) for other in kept)]
    counted = any(
        (count > 1 and any(map(each.holds, named))) or _ends_with("needed_before", before)
        for each in others
        for count, before, *_ in _counts(each)
    )
    if not counted and any(each.has("the_rest") and each.verbs and not any(map(each.holds, named)) for each in own):
        kept = named  # "Only the hat fits. Refund the rest."
    if task == "missing_item" and (absent := [each for each in parsed.items if _is_absent(parsed, each)]):
        absent += [
            each for each in named if each not in absent and any(_listed_with(parsed, each, one) for one in absent)
        ]
        return Selection(tuple(sorted(absent, key=lambda each: each.start)), tuple(k for k in kept if k not in absent))
    left = [each for each in named if each not in kept]
    asking = _with_their_lists(parsed, own, others)
    asked = [each for each in left if any(clause.holds(each) for clause in asking)]
    if len(asked) > 1 and any(c.has("one_thing") and not any(map(c.holds, named)) for c in own):
        asked = _subjects(parsed, asked)
    asked += [each for each in left if task == "exchange" and asked and each not in asked and _has_a_wish(parsed, each)]
    faulty = [each for each in left for c in others if c.holds(each) and c.guess.family in ("report", "missing_item")]
    narrowed = asked and (
        any(clause.has("only") for clause in own) or not any(c.has("as_well") or c.has("pronoun") for c in own)
    )
    several = parsed.has("whole") or parsed.has("as_well") or any(clause.has("every") for clause in own)
    if not (asked or several) and any(clause.has("one_thing") for clause in own):
        faulty, left = _subjects(parsed, faulty), _subjects(parsed, _nearest(parsed, left, own[0]))
    wanted = asked if narrowed else [*faulty, *asked] or left
    return Selection(tuple(sorted(wanted, key=lambda each: each.start)), tuple(kept))


def names_the_order(parsed: Parsed, mention: Named) -> bool:
    """ "The sweater order" and 卫衣那单 are the whole order."""
    after = parsed.whole.folded[mention.end :].removeprefix("s")
    return cues["the_order"].match(re.sub(r"^( |的|那个|这个)+", "", after)) is not None or bool(
        re.search(r"\b(order|one) (with|containing) (the |my )?$", parsed.whole.folded[: mention.start])
    )


def quantity(clauses: Sequence[Clause], mention: Named | None, bought: int) -> int:
    """How many of several alike are meant: "one of the two mugs", 退一个留一个. All, unless the words say fewer."""
    counts: list[int] = []
    kept: list[int] = []
    for clause in clauses:
        for count, before, after, at in _counts(clause):
            beside = mention is not None and 0 <= mention.start - (clause.start + at) <= 12
            counted = (
                (after.startswith(" of ") and not _is_of_something_else(after, clause, mention))
                or cues["counter"].match(after)
                or beside
                or not before.strip()
                or _ends_with("counting_before", before)
                or _ends_with("needed_before", before)
            )
            if (
                count >= bought
                or not counted
                or _ends_with("bought_before", before)
                or (_points_at_one(before) and not (count > 1 and clause.verbs))
            ):
                continue
            is_kept = (
                _ends_with("kept_before", before)
                or _ends_with("needed_before", before)
                or (clause.guess.label == "answer.keep" and not clause.verbs)
            )
            (kept if is_kept or _ends_with("present_before", before.removesuffix("only ")) else counts).append(count)
    return counts[-1] if counts else bought - kept[0] if kept else bought


def new_count(clauses: Sequence[Clause]) -> int | None:
    """A count that corrects the one in hand: "make that 3", 一共三袋."""
    counts = [count for each in clauses for count, before, *_ in _counts(each) if _ends_with("recounting", before)]
    return counts[-1] if counts else None


def _is_of_something_else(after: str, clause: Clause, mention: Named | None) -> bool:
    """As in "one of my sons has moved out"."""
    return after.startswith((" of my ", " of our ")) and mention is not None and not clause.holds(mention)


def _points_at_one(before: str) -> bool:
    """As in "that one" and 那一个, which count nothing."""
    return re.search(r"(the|that|this|new|other|这|那|另|另外|每) ?$", before) is not None


@cache
def _number_words() -> dict[str, int]:
    return {
        word: place
        for language in data.LANGUAGES
        for place, word in enumerate(data.load(cues.folder, language)["words"]["numbers"], 1)
    }


def _counts(clause: Clause) -> list[tuple[int, str, str, int]]:
    pattern = rf"{cues['numbers'].pattern}|(?<![\d.])\d{{1,2}}(?!\.?\d)"
    text = clause.folded.replace("俩", "2").replace("仨", "3")
    return [
        (_number_words().get(match[0]) or int(match[0]), text[: match.start()], text[match.end() :], match.end())
        for match in re.finditer(pattern, text, re.ASCII)
        if match[0] != "0"
        and (match[0].isascii() or cues["counter"].match(text, match.end()))
        and not cues["not_counted"].match(text, match.end())
    ]


def _is_kept(parsed: Parsed, mention: Named, own: Sequence[Clause], task: str) -> bool:
    place, clause = next((place, each) for place, each in enumerate(parsed.clauses) if each.holds(mention))
    before, after = parsed.whole.folded[clause.start : mention.start], parsed.whole.folded[mention.end : clause.end]
    before = before.replace("是不是", "")  # It asks, and denies nothing.
    if task == "missing_item" and _ends_with("expected_before", before) and not clause.has("kept_after"):
        return False  # "You sent a mug instead of the hat"
    if (
        task == "missing_item"
        and _ends_with("only", before)
        and not after.strip(EDGES + "s")
        and not _ends_with("present_before", cues["only"].sub("", before))
    ):
        return False  # "No, only the hat" is what is missing, and "only the hat came" what is not.
    if task == "missing_item" and (_ends_with("absent_before", before) or _ends_with("present_before", before)):
        return not _ends_with("absent_before", before) and clause.guess.label != "missing_item.parcel"
    if clause.negated and clause.negated.isdisjoint({task, "refund", "cancel_order"}):
        return False  # "Don't resend the mug" leaves it free for a refund.
    instead = task == "exchange" and len({each.keys for each in parsed.items}) == 1 and task not in clause.negated
    if task == "withdraw" or instead or re.search(r"(keep|留) ?(one|1|一)", before + after):
        return False
    if before.endswith(("want the ", "want my ")) and task in wordlists.verbs_in(after):
        return False  # "I still want the hat exchanged"
    if _ends_with("kept_before", before) or cues["kept_after"].match(re.sub(r"^(s? |我|就|都|先|也|倒)+", "", after)):
        return True
    if clause.negated & {task, "refund", "cancel_order"} and not clause.verbs:
        return (
            any(each is not clause and each.verbs & clause.negated for each in parsed.clauses) or task in clause.negated
        )
    following = parsed.clauses[place + 1 : place + 2]
    spoken_of = [
        clause,
        *(
            each
            for each in following
            if each not in own and not any(map(each.holds, parsed.items)) and not each.has("the_rest")
        ),
    ]
    asks = clause in own and len(parsed.clauses) > 1 and _contentment(clause) < CERTAIN
    if asks or wordlists.verbs_in(clause.folded):
        return False
    keeping = [each for each in spoken_of[: 1 + (clause.guess.family != "answer")] if _keeps(each)]
    if len(parsed.items) == 1 and not any(map(parsed.has, ("keeping", "the_rest", "whole", "every"))):
        keeping = [each for each in keeping if each.guess.family != "answer"]  # A guess alone must not mean "the rest".
    return any(each is clause or not _counts(each) for each in keeping)  # "Of the mugs, I'm keeping two" is a count.


def _is_compared(parsed: Parsed, mention: Named) -> bool:
    """As the jacket is in "the same size as the jacket" and 跟外套一样的码."""
    before, after = parsed.whole.folded[: mention.start], parsed.whole.folded[mention.end :]
    return _ends_with("compared_before", before) or (before.endswith(("跟", "和")) and after.startswith("一样"))


def _is_absent(parsed: Parsed, mention: Named) -> bool:
    clause = next(each for each in parsed.clauses if each.holds(mention))
    before = parsed.whole.folded[clause.start : mention.start].replace("有没有", "")
    after = re.sub(r"^(s? |却|都|也|还)+", "", parsed.whole.folded[mention.end : clause.end])
    return _ends_with("absent_before", before) or cues["absent_after"].match(after) is not None


def _subjects(parsed: Parsed, named: list[Named]) -> list[Named]:
    """In "the cable won't reach the amp, exchange it", only the cable."""
    firsts = [next(filter(clause.holds, named), None) for clause in parsed.clauses]
    return [
        each
        for each in named
        if any(first and (each is first or _listed_with(parsed, each, first)) for first in firsts)
    ]


def _nearest(parsed: Parsed, named: list[Named], asking: Clause) -> list[Named]:
    """ "Cancel that one" means what the clause before it names."""
    before = [each for each in parsed.clauses if each.end <= asking.start and any(map(each.holds, named))]
    return [each for each in named if before[-1].holds(each)] if before else named


def _keeps(clause: Clause) -> bool:
    return _contentment(clause) >= SURE and not re.search(r"other|另", clause.folded)


def _contentment(clause: Clause) -> float:
    return sum(clause.guess.labels.get(label, 0) for label in ("answer.keep", "smalltalk.praise"))


def _with_their_lists(parsed: Parsed, own: Sequence[Clause], others: Sequence[Clause]) -> list[Clause]:
    """The commas in "return the mug, the lamp and the rug" cut one request into clauses."""
    asking = [clause for clause in own if any(map(clause.holds, parsed.items))]
    neighbours = list(pairwise(parsed.clauses))
    for clause, beside in (*neighbours, *((later, earlier) for earlier, later in reversed(neighbours))):
        if clause in asking and beside in others and _only_lists(parsed, beside):
            asking.append(beside)
    return asking


def _only_lists(parsed: Parsed, clause: Clause) -> bool:
    """It holds nothing but names, each after an adjective or two at most, and perhaps their order."""
    edges = [clause.start, *(at for each in parsed.items if clause.holds(each) for at in (each.start, each.end))]
    *leads, tail = (
        parsed.whole.folded[start:end] for start, end in zip(edges[::2], [*edges[1::2], clause.end], strict=True)
    )
    closes = not cues["filler"].sub("", tail).strip(EDGES + "?") or cues.has("the_order", tail)
    return bool(leads) and closes and all(re.fullmatch(rf"{LIST_JOINER.pattern}(\w+ ){{0,2}}", each) for each in leads)


def _has_a_wish(parsed: Parsed, mention: Named) -> bool:
    """As in "the lamp for a white one" and 台灯换白色."""
    after = parsed.whole.folded[mention.end :].lstrip()
    return any(cues[cue].match(after) for cue in ("wanting", "exchange")) and not after.startswith("in ")


def _listed_with(parsed: Parsed, one: Named, other: Named) -> bool:
    gap = parsed.whole.folded[min(one.end, other.end) : max(one.start, other.start)]
    same_clause = any(clause.holds(one) and clause.holds(other) for clause in parsed.clauses)
    return same_clause and LIST_JOINER.fullmatch(gap) is not None


def _ends_with(cue: str, before: str) -> bool:
    return any(re.match(BETWEEN, before[match.end() :]) for match in cues[cue].finditer(before))
