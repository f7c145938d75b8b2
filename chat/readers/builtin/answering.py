"""A message as an answer to the open question, or a correction of the task in hand."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chat import commands as c
from chat.commands import WANTED, Target
from chat.readers.builtin import field_words, item_words, order_words, starting, targets
from chat.readers.builtin.asking import Ask
from chat.readers.builtin.field_words import Said
from chat.readers.builtin.parsing import Clause, Parsed
from chat.tasks import Task
from chat.understanding.guessing import CERTAIN
from chat.view import View
from language import options
from shop import items

FREE_TEXT = ("complaint", "wish", "reason", "title")
BEYOND_DOUBT = 0.9
# What a message may be taken for, and still be about the task in hand.
DETAILS = {
    "refund": ("report", "repayment", "missing_item", "cancel_order"),
    "cancel_order": ("report", "repayment", "refund"),
    "exchange": ("report",),
    "repair": ("report",),
    "missing_item": ("report",),
    "change_address": ("delivery",),
    "invoice": ("change_address",),
    "request": ("compensation",),
}


def asked_field(view: View) -> str | None:
    return next(iter(view.state.missing_fields), None)


def leaves(ask: Ask, task: Task, view: View, amendment: c.Amend | None, negated: frozenset[str]) -> bool:
    """Whether it is a request of its own, and not an answer that looks like one."""
    clause, asked = ask.own[0], asked_field(view)
    if ask.family == task.name:
        return clause.further and bool(amendment and amendment.target.orders.keys() - {view.state.order_id})
    if task.name == "complaint" and ask.family == "product" and ask.chance >= BEYOND_DOUBT and clause.has("stock"):
        return True
    if task.name in negated and asked in FREE_TEXT:
        return True
    if ask.family in DETAILS.get(task.name, ()) and not (
        ask.by_its_verb and ask.family in ("missing_item", "change_address")
    ):
        return ask.family == "delivery" and amendment is None
    if ask.family in ("complaint", "memory") and not ask.by_its_verb:
        return ask.family == "memory" and ask.label != "memory.tell" and amendment is None
    is_question = any(each.has("question") for each in ask.own)
    plainly_asks = is_question or any(each.has("asking") for each in ask.own)
    if asked in FREE_TEXT or (
        asked and asked not in field_words.READERS and asked not in ("order_id", "items", "size", "replacement")
    ):
        short = len(view.text.encode()) < 80
        wants_a_person = ask.family == "human" and ask.chance >= BEYOND_DOUBT
        return (plainly_asks or wants_a_person) and short and ask.chance >= CERTAIN and (ask.by_its_verb or is_question)
    if amendment is None or task.name in negated:
        return True
    if ask.family == "track_order" and ask.chance >= BEYOND_DOUBT and not (asked or amendment.fields):
        return True
    if amendment.fields.get(asked or "") and ask.family == "track_order":
        return is_question
    return ask.by_its_verb or (plainly_asks and ask.chance >= (BEYOND_DOUBT if amendment.fields else CERTAIN))


def amendment(task: Task, clauses: Sequence[Clause], parsed: Parsed, view: View) -> c.Amend | None:
    state, asked = view.state, asked_field(view)
    said = Said(parsed, clauses, view, asked, amending=True, order=view.order(state.order_id))
    fields = {name: value for name, value in field_words.read(task, said).items() if name != "about" or value}
    target = _target(task, clauses, parsed, view, has_values=bool(fields.keys() - {"about", "reason", "fault_kind"}))
    if task.change == "exchange":
        [(target, wanted), *_] = starting.exchanges(
            target, clauses, parsed, view, asked or "size" * bool(state.proposal)
        )
        fields |= _over_earlier_wishes(wanted, asked)
    if state.question == "ticket" and (picked := order_words.places(parsed.whole.folded, len(state.options))):
        return c.Amend(fields={"ticket": state.options[picked[0]]})
    news = {
        name for name, value in fields.items() if value != WANTED and name not in ("wearer", "refused", "size_bought")
    }
    if not (news or target.names_something or target.scope):
        return None
    return c.Amend(target, fields, said.text)


def _over_earlier_wishes(wanted: dict[str, str], asked: str | None) -> dict[str, str]:
    """A size takes the place of "one size up", and of a wish that could not be met."""
    if not wanted.get("size"):
        return wanted
    return {"size_step": "0"} | ({"replacement": c.DECLINED} if asked == "replacement" else {}) | wanted


def _target(task: Task, clauses: Sequence[Clause], parsed: Parsed, view: View, *, has_values: bool) -> Target:
    """Once there is an order, a postcode, a size or "it broke yesterday" must not be taken for another."""
    state, order = view.state, view.order(view.state.order_id)
    if task.order == "none":
        return Target()
    if order and state.question == "items" and (picked := _picked(parsed, view)):
        return picked
    if asked_field(view) in FREE_TEXT and order:
        return Target()
    if _only_keeps(task, clauses, parsed, view):
        return Target()
    [target, *further] = targets.find(parsed, view, task.name, clauses, numbers=not has_values)
    if order and parsed.has("other_order") and target.orders.keys() <= {order.number} and not further:
        if parsed.has("as_well") and not task.by_item and _is_one_of_two(task, view):
            return Target(every=True)
        if state.details.get("scope") == "all" and not parsed.has("as_well"):
            return Target(excluded=(order.number,), scope="all")  # "That's the ski stuff; I meant my other order"
    if order and (other := _other_order((target, *further), parsed, view)):
        return Target({other: ()}, "all")
    if further:
        return Target({k: v for each in (target, *further) for k, v in each.orders.items()}, target.scope, every=True)
    if order is None and state.candidate_items and not parsed.has("whole"):
        return replace(target, scope="")  # They have named the items, and now only say which order.
    picks_by_item = re.search(r"(\bone|那个)\W*$", parsed.whole.folded) and not parsed.has("only")
    if order is None and state.details.get("scope") == "all" and picks_by_item and target.orders:
        return replace(target, orders=dict.fromkeys(target.orders, ()), scope="all")
    if order is None:
        return (
            replace(target, scope="all")
            if target.orders and not target.scope and not parsed.items and task.by_item and task.unnamed == "all"
            else target
        )
    if target.scope == "some" and _may_be_those_in_hand(parsed, view):
        return Target()
    if target.scope == "all" and not (parsed.has("whole") or target.orders):
        target = replace(target, scope="")
    if has_values and not parsed.items and not order_words.by_number(parsed.whole.folded, list(view.orders.values())):
        return Target()
    if order.number not in target.orders or not task.by_item:
        return Target() if not task.by_item and target.orders.keys() == {order.number} else target
    return replace(target, orders={order.number: _lines(task, target.orders[order.number], clauses, parsed, view)})


def _is_one_of_two(task: Task, view: View) -> bool:
    return sum(each.status in task.suits for each in view.orders.values()) == 2


def _other_order(named: Sequence[Target], parsed: Parsed, view: View) -> str | None:
    """Where a whole order is in hand, "the other one, with the chairs" names another whole order."""
    others = {number for each in named for number in each.orders} - {view.state.order_id}
    by_its_items = parsed.has("other_order") or any(item_words.names_the_order(parsed, each) for each in parsed.items)
    replaces = view.state.details.get("scope") == "all" and not (parsed.has("as_well") or parsed.has("only"))
    return others.pop() if by_its_items and replaces and len(others) == 1 else None


def _may_be_those_in_hand(parsed: Parsed, view: View) -> bool:
    """Of two pairs, "the shoes" are the ones being talked about."""
    in_hand = {(view.state.order_id, line.index) for line in view.state.items}
    points_away = any(map(parsed.has, ("other_order", "as_well", "the_rest", "negation", "correcting")))
    return bool(parsed.items) and not points_away and all(in_hand.intersection(each.keys) for each in parsed.items)


def _only_keeps(task: Task, clauses: Sequence[Clause], parsed: Parsed, view: View) -> bool:
    """To keep all the items in hand, or none of them, is no request for the rest of the order."""
    chosen, in_hand = item_words.select(parsed, clauses, (), task.name), view.state.items
    kept = [line for line in in_hand if any((view.state.order_id, line.index) in each.keys for each in chosen.kept)]
    names_no_other = bool(chosen.kept and in_hand) and not (chosen.wanted or parsed.has("the_rest"))
    return names_no_other and len(kept) in (0, len(in_hand))


def _lines(task: Task, named: items.Lines, clauses: Sequence[Clause], parsed: Parsed, view: View) -> items.Lines:
    """ "The belt too" adds to the items in hand, "keep the belt" takes from them, and anything else replaces them."""
    in_hand = view.state.items
    chosen = item_words.select(parsed, clauses, (), task.name)
    if chosen.kept and not chosen.wanted:
        return tuple(line for line in in_hand if line.index in {each.index for each in named}) or named
    held = items.count(in_hand)
    if len(named) == 1 < len(in_hand) and parsed.has("keeping_some") and 0 < named[0].quantity < held[named[0].index]:
        return tuple(named[0] if line.index == named[0].index else line for line in in_hand)
    adds = parsed.has("as_well") or parsed.whole.folded.startswith("and ")
    if adds and not parsed.has("only") and task.change != "exchange":
        return items.lines_of(items.count(in_hand) | items.count(named))
    if len(named) == 1 and named[0].index in {line.index for line in in_hand} and len(in_hand) == 1:
        whole = named[0].quantity == (
            order.items[named[0].index]["quantity"] if (order := view.order(view.state.order_id)) else 0
        )
        return in_hand if whole and not parsed.has("every") else named
    return named


def _picked(parsed: Parsed, view: View) -> Target | None:
    order = view.order(view.state.order_id)
    assert order
    everything = items.everything(order)
    if picked := [] if parsed.items else order_words.places(parsed.whole.folded, len(everything)):
        return Target({order.number: tuple(everything[place] for place in picked)})
    if not parsed.items and (parsed.has("every") or parsed.has("whole")):
        return Target({order.number: everything})
    said = parsed.clauses[-1].folded  # "the blue one", "the size 8"
    having = [line for line in everything if options.find(said, order.items[line.index].get("options", {}).values())]
    return Target({order.number: (having[0],)}) if len(having) == 1 and not parsed.items else None
