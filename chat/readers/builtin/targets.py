"""The order and items that a request is about, resolved once."""

import re
from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone

from chat.commands import Scope, Target
from chat.readers.builtin import item_words, order_words
from chat.readers.builtin.item_words import Named, Selection
from chat.readers.builtin.parsing import Clause, Parsed, named_items
from chat.understanding.wordlists import cues
from chat.view import View
from customers.vault import references
from language import thesaurus
from language.data import fold
from shop import items
from shop.items import Line
from shop.models import Order

# The tasks in which a phone number may be just that.
WITH_A_PHONE = ("change_address", "complaint", "delivery", "invoice", "request")
ABOUT_ONE_ITEM = ("exchange", "repair", "report")
NOT_BEFORE = re.compile(r"(not( the| my)?|不是|不要|别) ?$")
Lines = dict[str, tuple[Line, ...]]


def find(
    parsed: Parsed, view: View, task: str, own: Sequence[Clause], others: Sequence[Clause] = (), *, numbers: bool = True
) -> list[Target]:
    """One for each order that is meant. Without `numbers`, a number that fits no order is something else's."""
    clauses = sorted({*own, *others}, key=lambda each: each.start)
    folded = " ".join(each.folded for each in clauses)
    chosen = item_words.select(parsed, own, others, task)
    if task == "missing_item" and (short := tuple(each for each in chosen.kept if _came_short(each, clauses, view))):
        chosen = Selection((*chosen.wanted, *short), tuple(each for each in chosen.kept if each not in short))
    stays = view.state.order_id and view.state.question != "order" and task != "track_order"
    if stays and all(each.weak for each in chosen.wanted):
        chosen = replace(chosen, wanted=tuple(m for m in chosen.wanted if view.state.order_id in dict(m.keys)))
    refused = _refused_numbers(folded, view)
    numbered = [each for each in order_words.by_number(folded, list(view.orders.values())) if each not in refused]
    unknown = order_words.unknown_number(folded, beside_a_product=bool(chosen.wanted)) if numbers else ""
    if numbers and not (unknown or chosen.wanted or view.customer.is_guest) and task not in WITH_A_PHONE:
        unknown = _masked_number(parsed, own)
    if unknown and not numbered and not refused:
        return [Target(unknown_number=unknown)]
    base = Target(scope=_scope(parsed, chosen, folded, bool(numbered)), excluded=tuple(each.number for each in refused))
    if numbered or chosen.wanted:
        in_each = [{each.number: _lines(each, chosen, clauses)} for each in numbered]
        found = in_each or _by_item(view, chosen, clauses, folded)
        unclear: Scope = "some" if chosen.wanted and not base.scope else base.scope  # Their words fit several items.
        return [replace(base, orders=each, scope=base.scope if any(each.values()) else unclear) for each in found]
    if chosen.kept and task != "exchange" and (rest := _the_rest(view, chosen, clauses)):
        return [replace(base, orders=rest, scope="")]
    if task in ABOUT_ONE_ITEM and not (base.scope or parsed.items) and (spoken_of := _just_spoken_of(parsed, view)):
        return [replace(base, orders=spoken_of)]
    excluded = [number for each in chosen.kept for number, _ in each.keys]
    excluded += filter(None, [view.state.order_id]) if cues.has("other_order", folded) else []
    return _unnamed(parsed, view, replace(base, excluded=(*base.excluded, *excluded)), own, folded)


def _just_spoken_of(parsed: Parsed, view: View) -> Lines:
    """The one item that their last message named, if that left nothing else in focus."""
    if view.state.order_id or view.state.in_hand or not view.said_before or thesaurus.find(parsed.whole.folded):
        return {}
    keys = {key for each in named_items(fold(view.said_before[-1]), view) if not each.weak for key in each.keys}
    if len(keys) != 1 or (order := view.order(min(keys)[0])) is None:
        return {}
    [(number, index)] = keys
    return {number: (Line(index, item_words.quantity(parsed.clauses, None, order.items[index]["quantity"])),)}


def _came_short(mention: Named, clauses: Sequence[Clause], view: View) -> bool:
    """As in "there are only 2 mugs", when they bought 3."""
    bought = [order.items[index]["quantity"] for number, index in mention.keys if (order := view.order(number))]
    return any(item_words.quantity(clauses, mention, each) < each for each in bought)


def _by_item(view: View, chosen: Selection, clauses: Sequence[Clause], folded: str) -> list[Lines]:
    """Items that can be in one order are; otherwise each has its own order, or its own choice of orders."""
    groups: list[tuple[set[str], list[Named]]] = []
    for mention in chosen.wanted:
        numbers = {number for number, _ in mention.keys}
        if shared := next((group for group in groups if group[0] & numbers), None):
            shared[0].intersection_update(numbers)
            shared[1].append(mention)
        else:
            groups.append((numbers, [mention]))
    found = []
    for numbers, named in groups:
        numbers = numbers & {number for each in chosen.kept for number, _ in each.keys} or numbers
        orders = sorted(filter(None, map(view.order, numbers)), key=lambda each: each.placed_at, reverse=True)
        orders = order_words.narrow(folded, orders, timezone.localtime(view.now)) or orders
        orders = [each for each in orders if each.number == view.state.order_id and view.state.in_hand] or orders
        found.append({each.number: _lines(each, replace(chosen, wanted=tuple(named)), clauses) for each in orders})
    return found


def _lines(order: Order, chosen: Selection, clauses: Sequence[Clause]) -> tuple[Line, ...]:
    """Nothing where the words fit several of its items and do not say that all are meant."""
    lines = {}
    kept = {index for each in chosen.kept for number, index in each.keys if number == order.number}
    for mention in chosen.wanted:
        indexes = [index for number, index in mention.keys if number == order.number]
        indexes = [index for index in indexes if index not in kept] or indexes
        clause = next(each for each in clauses if each.holds(mention))
        if len(indexes) > 1 and not clause.has("every"):
            return ()
        alone = len({each.keys for each in chosen.wanted}) == 1
        for index in indexes:
            lines[index] = item_words.quantity(clauses if alone else [clause], mention, order.items[index]["quantity"])
    if kept and not chosen.wanted:
        return tuple(line for line in items.everything(order) if line.index not in kept)
    return tuple(Line(index, quantity) for index, quantity in sorted(lines.items()) if quantity)


def _the_rest(view: View, chosen: Selection, clauses: Sequence[Clause]) -> Lines:
    numbers = dict.fromkeys(number for each in chosen.kept for number, _ in each.keys)
    rest = {order.number: _lines(order, chosen, clauses) for order in filter(None, map(view.order, numbers))}
    return {number: lines for number, lines in rest.items() if lines}


def _scope(parsed: Parsed, chosen: Selection, folded: str, numbered: bool) -> Scope:
    folded = cues["the_rest"].sub(" ", folded)
    whole = [each[0] for each in cues["whole"].finditer(folded) if not NOT_BEFORE.search(folded[: each.start()])]
    if chosen.kept:
        return ""
    if chosen.wanted:
        by_order = all(item_words.names_the_order(parsed, each) for each in chosen.wanted)
        return "all" if by_order or any(cues.has("whole_order", each) for each in whole) else ""
    if whole or parsed.whole.guess.label == "missing_item.parcel":
        return "all"
    return "some" if cues.has("some", folded) else "all" if numbered or cues.has("the_order", folded) else ""


def _unnamed(parsed: Parsed, view: View, base: Target, own: Sequence[Clause], folded: str) -> list[Target]:
    state = view.state
    listed = state.listed if state.question in ("order", None) else ()
    if picked := order_words.places(folded, len(listed)):
        return [replace(base, orders={listed[place]: ()}) for place in picked]
    if len(listed) == 1 and state.question == "order" and parsed.has("pronoun") and not parsed.has("negation"):
        return [replace(base, orders={listed[0]: ()}, scope="")]
    in_focus = view.order(state.order_id)
    if in_focus and (counted := _part_of_focus(view, in_focus, parsed)):
        return [replace(base, orders={in_focus.number: counted}, scope="")]
    pool = [each for each in view.orders.values() if each.number not in base.excluded]
    pool = [each for each in pool if each.number in state.candidates and state.question == "order"] or pool
    about_the_focus = in_focus and (cues.has("pronoun", folded) or state.in_hand) and not cues.has("the_order", folded)
    if not about_the_focus and (described := order_words.narrow(folded, pool, timezone.localtime(view.now))):
        return [replace(base, orders=dict.fromkeys((each.number for each in described), ()))]
    if cues.has("every", folded) and (state.question == "order" or re.search(r"orders|两单|所有订单", folded)):
        return [replace(base, every=True)]
    return [replace(base, unknown_item=not about_the_focus and any(map(_names_a_product, own)))]


def _part_of_focus(view: View, order: Order, parsed: Parsed) -> tuple[Line, ...]:
    """ "Just one of them", of the item being talked about."""
    lines = view.state.items or items.everything(order)
    if len(lines) != 1 or (bought := order.items[lines[0].index]["quantity"]) == 1:
        return ()
    if view.state.proposal and (count := item_words.new_count(parsed.clauses)) and count <= bought:
        return (Line(lines[0].index, count),)
    count = item_words.quantity(parsed.clauses, None, bought)
    all_of_them = bool(view.state.items) and item_words.quantity(parsed.clauses, None, bought + 1) == bought
    return (Line(lines[0].index, count),) if count < bought or all_of_them else ()


def _refused_numbers(folded: str, view: View) -> list[Order]:
    after_a_not = re.findall(r"(?:\bnot|instead of|不是)(?: order| #)? ?#?([a-z]*\d[\w-]*)", folded, re.ASCII)
    return order_words.by_number(" ".join(after_a_not), list(view.orders.values())) if after_a_not else []


def _names_a_product(clause: Clause) -> bool:
    kinds = thesaurus.find(clause.folded)
    starts = {kind.start for kind in kinds if not cues["counter"].fullmatch(clause.folded, kind.start, kind.end)}
    return any(m.end() + m[0].isascii() in starts for m in cues["determiner"].finditer(clause.folded))


def _masked_number(parsed: Parsed, own: Sequence[Clause]) -> str:
    """A mistyped order number may look like a phone number. It must not pass for the order being talked about."""
    phones = [each.text for clause in own for each in references.find(clause.text) if each.kind == "PHONE"]
    return phones[0] if phones and not parsed.has("phone") else ""
