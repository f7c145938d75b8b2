"""A message, taken apart once: its clauses with their likely meaning, and the items and products that it names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from chat.readers.builtin import clauses, mentions
from chat.readers.builtin.mentions import ItemKey, Mention
from chat.tasks import declared
from chat.understanding import guessing, wordlists
from chat.understanding.guessing import Guess
from chat.understanding.wordlists import Span, cues
from chat.view import View
from language import options, thesaurus
from language.data import fold
from memory import extraction
from shop.catalogue import search

MOST_CLAUSES = 6
SHORT = 40  # bytes
LONGEST_SEARCHED = 600  # characters in which products are looked for
EDGES = " ,.;!。、，！；\n-"


@dataclass(frozen=True, eq=False)
class Clause:
    start: int
    end: int
    text: str
    folded: str
    guess: Guess
    negated: frozenset[str]

    @cached_property
    def verbs(self) -> set[str]:
        """The tasks whose own verb it uses, other than to refuse them."""
        return wordlists.verbs_in(self.folded) - self.negated

    @property
    def further(self) -> bool:
        return cues["further"].search(self.folded[:20]) is not None

    @property
    def conditional(self) -> bool:
        return cues["condition"].match(self.folded.removeprefix("and ").removeprefix("but ").lstrip()) is not None

    def has(self, cue: str) -> bool:
        return cues.has(cue, self.folded)

    def holds(self, mention: Mention[ItemKey] | Mention[int]) -> bool:
        return self.start <= mention.start < self.end


@dataclass(frozen=True)
class Parsed:
    whole: Clause
    clauses: tuple[Clause, ...]
    items: tuple[Mention[ItemKey], ...]
    products: tuple[Mention[int], ...]

    @property
    def is_short(self) -> bool:
        return len(self.whole.text.encode()) <= SHORT

    @property
    def refused_changes(self) -> set[str | None]:
        """What the tasks that it turns down would change, which is also the kind of their tickets."""
        return {declared()[name].change for name in self.whole.negated if name in declared()}

    def has(self, cue: str) -> bool:
        return self.whole.has(cue)

    def words(self, chosen: Sequence[Clause]) -> str:
        """These clauses as the customer wrote them, with what stood between neighbours."""
        spans: list[list[int]] = []
        for clause in sorted(chosen, key=lambda each: each.start):
            if spans and not self.whole.text[spans[-1][1] : clause.start].strip(EDGES):
                spans[-1][1] = clause.end
            else:
                spans.append([clause.start, clause.end])
        return " … ".join(self.whole.text[start:end].strip(EDGES) for start, end in spans)


def parse(text: str, view: View) -> Parsed:
    folded = fold(text)
    items, products = named_items(folded, view), _named_products(folded)
    named = [(each.start, each.end) for each in items if not each.weak]
    named += [(each.start, each.end) for each in products if not each.weak]
    spans = [span for span in clauses.split(folded, [*dict.fromkeys(named)]) if not _cuts_a_name(span, named)]
    spans = [
        (start, following)
        for (start, _), following in zip(spans, [*(s for s, _ in spans[1:]), len(text)], strict=False)
    ]
    spans = [(0, len(text)), *(spans if len(spans) > 1 else [])]
    general = [
        wordlists.generalise(text[start:end], [(a - start, b - start) for a, b in named if start <= a < end])
        for start, end in spans
    ]
    language = wordlists.language_for(general[0])
    places = [0, *(place + 1 for place in guessing.most_telling(general[1:], language, MOST_CLAUSES))]
    for_memory = text if extraction.needs_encoder(text) else ""
    guesses = guessing.guess([general[place].strip(EDGES) for place in places], language, also_encode=for_memory)
    background = Guess("answer.context", {"answer": 1.0}, {"answer.context": 1.0})
    by_place = dict(zip(places, guesses, strict=True))
    whole, *parts = (_clause(text, folded, span, by_place.get(place, background)) for place, span in enumerate(spans))
    whole = replace(whole, negated=frozenset().union(*(part.negated for part in parts))) if parts else whole
    return Parsed(whole, tuple(parts or [whole]), tuple(items), tuple(products))


def named_items(folded: str, view: View) -> list[Mention[ItemKey]]:
    """Among the recent orders or, if it names some other product, among the older ones."""
    found = mentions.of_items(folded[:LONGEST_SEARCHED], view.orders.values())
    if not found and thesaurus.find(folded):
        return mentions.of_items(folded[:LONGEST_SEARCHED], view.older_orders.values())
    return [each for each in found if not cues["size_noun"].match(folded, each.start)] or found


def _named_products(folded: str) -> list[Mention[int]]:
    folded = folded[:LONGEST_SEARCHED]
    synonyms = [name for kind in thesaurus.find(folded)[:3] for name in thesaurus.names(kind.name)]
    candidates = search.names(" ".join([folded, *synonyms]), limit=24)
    return mentions.find(folded, {pk: (name, ()) for pk, name in candidates})


def _cuts_a_name(span: Span, named: list[Span]) -> bool:
    return any(start < span[0] < end for start, end in named)


def _clause(text: str, folded: str, span: Span, guess: Guess) -> Clause:
    own = folded[span[0] : span[1]]
    negated = clauses.negated(own)
    if cues.has("repayment", own) and "refund" in negated:  # "I don't want the refund on my card" keeps the refund
        negated, guess = set(), Guess("refund.method", {"repayment": 1.0}, {"refund.method": 1.0})
    refused = own[match.end() :] if (match := cues["negation"].search(own)) else ""
    if "exchange" in negated and (cues.has("size", refused) or options.cues.has("colour", refused)):
        negated.discard("exchange")
    return Clause(*span, text[span[0] : span[1]], own, guess, frozenset(negated))
