"""The things that a message asks for, from the guesses at the whole of it and at each clause."""

from dataclasses import dataclass, replace

from chat.readers.builtin import order_words
from chat.readers.builtin.parsing import Clause, Parsed
from chat.understanding import phrases
from chat.understanding.guessing import CERTAIN, PLAUSIBLE, SURE
from chat.understanding.wordlists import cues
from chat.view import View

REMEDIES = ("refund", "cancel_order", "exchange", "repair", "price_protection")
LONGEST_COURTESY = 16  # bytes
QUESTIONS = ("policy", "product")
# Beside the request on the left, and about the same things, those on the right are only its reasons or its details.
ABSORBS = {
    "human": "complaint report policy request",
    "withdraw": "refund cancel_order track_refund complaint request invoice",
    "price_protection": "refund compensation product track_order complaint policy repayment",
    "return_parcel": "track_order refund exchange delivery track_refund missing_item change_address invoice",
    "exchange": "missing_item product report complaint change_address request repair cancel_order",
    "repair": "report complaint policy product request missing_item",
    "refund": "missing_item report complaint repayment cancel_order compensation delivery track_refund request "
    "track_order",
    "cancel_order": "report complaint repayment missing_item delivery request track_order",
    "invoice": "change_address delivery request policy missing_item complaint report",
    "change_address": "delivery request complaint track_order missing_item report",
    "missing_item": "track_order report complaint delivery request product",
    "compensation": "report complaint repayment request track_order",
    "delivery": "track_order complaint request policy report",
    "track_refund": "complaint track_order repayment report request",
    "track_order": "complaint request",
    "report": "complaint product request",
    "product": "policy request",
}


@dataclass(frozen=True)
class Ask:
    family: str
    label: str
    own: tuple[Clause, ...]  # the clauses that ask for it
    chance: float
    others: tuple[Clause, ...] = ()  # those around them that ask for nothing else

    @classmethod
    def of_all(cls, label: str, parsed: Parsed, chance: float = 1.0) -> "Ask":
        return cls(phrases.family_of(label), label, parsed.clauses, chance)

    @property
    def clauses(self) -> list[Clause]:
        return sorted({*self.own, *self.others}, key=lambda each: each.start)

    @property
    def by_its_verb(self) -> bool:
        """An address speaks for a change of address as plainly as a verb would."""
        gives_address = self.family == "change_address" and any("[address" in each.folded for each in self.own)
        return gives_address or any(self.family in clause.verbs for clause in self.own)


def find(parsed: Parsed, view: View) -> list[Ask]:
    """The main one first."""
    asks = [ask for clause in parsed.clauses if (ask := _in_clause(clause, parsed))]
    whole = parsed.whole.guess
    sure_of_whole = whole.chance >= (SURE if not asks else CERTAIN) and whole.family not in parsed.whole.negated
    weightier = all(each.family in ABSORBS.get(whole.family, "").split() and not each.by_its_verb for each in asks)
    unasked = (
        whole.family in REMEDIES and whole.family not in parsed.whole.verbs and any(a.family == "report" for a in asks)
    )
    with_its_verb = [each for each in parsed.clauses if whole.family in each.verbs]
    unasked = unasked or bool(with_its_verb and all(_is_supposed(each, parsed) for each in with_its_verb))
    if len(parsed.clauses) > 1 and phrases.is_request(whole.family) and sure_of_whole and weightier and not unasked:
        likeliest = max(parsed.clauses, key=lambda each: each.guess.chances.get(whole.family, 0))
        asks = [
            Ask(whole.family, whole.label, (likeliest,), whole.chance),
            *(a for a in asks if likeliest not in a.own),
        ]
    if sure_of_whole and any(each.family == whole.family for each in asks):
        asks = [each for each in asks if not _is_part_of_the_whole(each, parsed)]
    kept: list[Ask] = []
    for ask in sorted(asks, key=lambda each: _rank(each, parsed)):
        host = next((each for each in kept if _absorbs(each, ask, parsed, view)), None)
        if host is None:
            kept.append(ask)
        elif host.family == ask.family:
            label = ask.label if ask.label.endswith((".promise", ".parcel")) or ask.label == whole.label else host.label
            kept[kept.index(host)] = replace(
                host, own=(*host.own, *ask.own), label=label, chance=max(host.chance, ask.chance)
            )
    in_order = sorted(kept, key=lambda each: (each.family in ("memory", "complaint", "report"), each.own[0].start))
    return [replace(ask, others=_around(ask, in_order, parsed)) for ask in in_order]


def families(asks: list[Ask]) -> set[str]:
    return {each.family for each in asks}


def likeliest(parsed: Parsed) -> list[str]:
    """For a message in which nothing was found: the requests that it may still be.

    The more it says, the less it can be a mere answer or courtesy, so their share counts for less.
    """
    chances = weighed(parsed)
    idle = sum(chances.pop(family, 0) for family in ("answer", "smalltalk"))
    total = sum(chances.values()) + idle * min(1, LONGEST_COURTESY / max(1, substance(parsed))) ** 2
    first_two = [each for each in chances if phrases.is_request(each) and each not in parsed.whole.negated][:2]
    if not first_two or chances[first_two[0]] < max(PLAUSIBLE * total, chances.get("other", 0) / 2):
        return []
    return [family for family in first_two if chances[family] >= PLAUSIBLE * total / 2]


def weighed(parsed: Parsed) -> dict[str, float]:
    """Each family's chance, likeliest first: half by the whole message, and half by its clauses."""
    parts = [each for each in parsed.clauses if not _is_courtesy(each)] or parsed.clauses
    length = sum(len(each.text) for each in parts)
    chances = {
        family: (chance + sum(each.guess.chances.get(family, 0) * len(each.text) for each in parts) / length) / 2
        for family, chance in parsed.whole.guess.chances.items()
    }
    return dict(sorted(chances.items(), key=lambda each: -each[1]))


def substance(parsed: Parsed) -> int:
    """How many bytes of it are not surely a courtesy or a word about the conversation."""
    return sum(len(each.text.encode()) for each in parsed.clauses if not _is_courtesy(each))


def _is_courtesy(clause: Clause) -> bool:
    guess = clause.guess
    return guess.family in ("answer", "smalltalk") and guess.labels[guess.label] >= CERTAIN


def _in_clause(clause: Clause, parsed: Parsed) -> Ask | None:
    """A task's own verb counts for much, and so does the meaning of the whole message."""
    guess, whole = clause.guess, parsed.whole.guess
    if _is_supposed(clause, parsed):
        return None
    if guess.label == "answer.decline" and guess.chance >= SURE:
        return None
    chances = {family: chance for family, chance in guess.chances.items() if family not in clause.negated}
    if clause.negated & {"refund", "cancel_order"} and not clause.verbs & {"refund", "cancel_order"}:
        chances = {family: chance for family, chance in chances.items() if family not in ("refund", "cancel_order")}
    scores = {
        family: chance
        + 0.25 * (family in clause.verbs and chance >= PLAUSIBLE / 2)
        + 0.4 * (whole.chances.get(family, 0) - 0.35) * (clause is not parsed.whole)
        for family, chance in chances.items()
    }
    family = max(scores, key=scores.__getitem__)
    if whole.chance >= CERTAIN and whole.family in clause.verbs and family not in clause.verbs:
        return Ask(whole.family, whole.label, (clause,), whole.chance)
    least = CERTAIN if family in REMEDIES and family not in clause.verbs and clause is not parsed.whole else SURE
    if not phrases.is_request(family) or scores[family] < least:
        return None
    return Ask(family, guess.label_in(family), (clause,), min(scores[family], 1))


def _rank(ask: Ask, parsed: Parsed) -> tuple[bool, int]:
    """As in ABSORBS, but a weighty request that is in doubt absorbs nothing."""
    unlikely = parsed.whole.guess.chances.get(ask.family, 0) < PLAUSIBLE / 2
    doubtful = not ask.by_its_verb and ask.chance < CERTAIN and unlikely
    return doubtful and ask.family in (*REMEDIES, "human", "withdraw", "return_parcel"), [*ABSORBS, ask.family].index(
        ask.family
    )


def _absorbs(host: Ask, ask: Ask, parsed: Parsed, view: View) -> bool:
    mine, theirs = _things(host, parsed, view), _things(ask, parsed, view)
    apart, clause = bool(mine and theirs and mine.isdisjoint(theirs)), ask.own[0]
    if host.family == ask.family:
        return not apart or host.family not in ("exchange", "change_address", "repair")
    if "memory" in (ask.family, host.family):
        return ask.label == "memory.tell" or (ask.label in ("memory.ask", "memory.visit") and ask.chance < CERTAIN)
    another_complaint = ask.family == "complaint" and ask.by_its_verb and clause.further
    if ask.family in ("report", "complaint", "repayment") and not another_complaint:
        return host.family not in QUESTIONS or ask.family != "report"
    further = clause.further or any(each.further for each in host.own)
    about_another_thing = apart and (ask.family != "missing_item" or ask.by_its_verb)
    if (further or about_another_thing) and (ask.chance >= CERTAIN or ask.by_its_verb):
        return False
    is_a_question = ask.family in (*QUESTIONS, "track_order", "track_refund") and clause.has("question")
    stands_alone = ask.chance >= CERTAIN and (ask.by_its_verb or is_a_question)
    if ask.family in ABSORBS.get(host.family, "").split():
        changes = host.family in (*REMEDIES, "change_address", "invoice")
        return not (stands_alone and changes and ask.family in ("track_order", "policy"))
    return not stands_alone and not (ask.chance >= CERTAIN and clause.has("asking"))


def _things(ask: Ask, parsed: Parsed, view: View) -> set[object]:
    items = {
        key for mention in parsed.items for key in mention.keys if any(clause.holds(mention) for clause in ask.own)
    }
    numbered = order_words.by_number(" ".join(clause.folded for clause in ask.own), list(view.orders.values()))
    return {*items, *((order.number, index) for order in numbered for index in range(len(order.items)))}


def _around(ask: Ask, asks: list[Ask], parsed: Parsed) -> tuple[Clause, ...]:
    """A clause between two requests leads up to the second, unless it comes before an "also"."""
    tasks = [each for each in asks if each.family != "memory"] or asks
    taken = {clause: each for each in tasks for clause in each.own}
    around = []
    for place, clause in enumerate(parsed.clauses):
        later = next((each for each in parsed.clauses[place:] if each in taken or each.further), None)
        earlier = next((taken[each] for each in reversed(parsed.clauses[:place]) if each in taken), None)
        following = next((taken[each] for each in parsed.clauses[place:] if each in taken), None)
        leads_up = (
            later is not None
            and (not later.further or later is clause)
            and (
                any(map(clause.holds, parsed.items)) or clause.further or bool(cues["so"].match(later.folded.lstrip()))
            )
        )
        owner = following if following and (leads_up or earlier is None) else earlier
        around += [clause] if clause not in taken and owner is ask else []
    return tuple(around)


def _is_supposed(clause: Clause, parsed: Parsed) -> bool:
    """A condition, or the threat that follows one. A closing "if nobody is in, leave it next door" is a wish."""
    place = parsed.clauses.index(clause)
    if place and parsed.clauses[place - 1].conditional and cues["threat"].match(clause.folded.lstrip()):
        return True
    is_a_wish = clause is parsed.clauses[-1] and clause.guess.family == "delivery"
    return clause.conditional and len(parsed.clauses) > 1 and not is_a_wish


def _is_part_of_the_whole(ask: Ask, parsed: Parsed) -> bool:
    """Alone, "need to fix it" asks for a repair. After "the address is wrong", it does not."""
    clause, whole = ask.own[0], parsed.whole.guess
    if whole.chances.get(ask.family, 0) >= PLAUSIBLE / 5 or clause.further:
        return False
    own_chance = clause.guess.chances.get(ask.family, 0)
    if ask.family == "human":  # "a two person tent"
        return whole.family == "product" and whole.chance >= CERTAIN and not clause.has("asking")
    if whole.family == "memory" and whole.chance >= CERTAIN and not (ask.by_its_verb or clause.has("asking")):
        return ask.family in REMEDIES or (whole.label == "memory.ask" and ask.family == "product")
    names_nothing = clause.has("pronoun") and not any(map(clause.holds, parsed.items))
    outweighed = whole.chance >= CERTAIN and own_chance < CERTAIN and whole.family not in (*REMEDIES, "report")
    return ask.family in REMEDIES and (outweighed or (names_nothing and (not ask.by_its_verb or own_chance < SURE)))
