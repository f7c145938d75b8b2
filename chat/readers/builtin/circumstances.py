"""Where the customer's orders, tickets and earlier visits say what a message asks for, better than its words do."""

from collections.abc import Callable

from chat.readers.builtin import field_words, order_words, remarks, starting
from chat.readers.builtin.asking import REMEDIES, Ask, families
from chat.readers.builtin.field_words import Said
from chat.readers.builtin.parsing import EDGES, Parsed
from chat.tasks import declared
from chat.understanding.guessing import CERTAIN, SURE
from chat.understanding.wordlists import cues
from chat.view import View
from customers.vault import references
from language import options, thesaurus
from language.amounts import amount_in
from language.data import fold
from shop.models import Order, Ticket

ABOUT_A_PURCHASE = ("exchange", "missing_item", "refund", "cancel_order", "repair", "request")
LONGEST_REFUSAL = 32  # bytes; a longer one says how, and not whether
Rule = Callable[[list[Ask], Parsed, View], bool]


def apply(asks: list[Ask], parsed: Parsed, view: View) -> list[Ask]:
    if remarks.is_pleased(parsed):
        may_mean_it = parsed.whole.guess.label != "smalltalk.praise" and "complaint" not in parsed.whole.negated
        asks = [
            each
            for each in asks
            if each.family != "complaint" or (may_mean_it and each.label == "complaint" and each.by_its_verb)
        ]
    asks = [each for each in asks if not (_is_taken_back(each, parsed) or _is_not_meant(each, asks, parsed, view))]
    rules = [*ANY_TIME.items(), *(() if view.state.in_hand else BETWEEN_TASKS.items())]
    if label := next((label for label, applies in rules if applies(asks, parsed, view)), None):
        return [Ask.of_all(label, parsed)]
    if view.state.in_hand:
        return asks
    if _repeats_the_last_task(asks, parsed, view):
        return []
    return _about_something_not_bought(asks, parsed) if parsed.products and not parsed.items else asks


def _is_taken_back(ask: Ask, parsed: Parsed) -> bool:
    """As in "she told me to return the tent, but I won't", or "about that return: I'll keep the book after all"."""
    if ask.family not in REMEDIES or parsed.has("the_rest") or parsed.has("only"):
        return False
    later = [each for each in parsed.clauses if each.start > ask.own[0].start]
    refusals = [each for each in later if ask.family in each.negated and each is not ask.own[0]]
    if any(not (each.has("whole") or each.verbs or any(map(each.holds, parsed.items))) for each in refusals):
        return len(refusals[-1].text.encode()) < LONGEST_REFUSAL and not any(c.verbs for c in later)
    names_nothing = not (ask.own[0].has("asking") or any(map(ask.own[0].holds, parsed.items)))
    return names_nothing and parsed.whole.guess.label in remarks.DECLINING and any(map(remarks.surely_gives_up, later))


def _is_not_meant(ask: Ask, asks: list[Ask], parsed: Parsed, view: View) -> bool:
    plainly = any(each.has("asking") or each.further for each in ask.own)
    if ask.family == "human" and len(parsed.clauses) > 1 and cues["filler"].fullmatch(ask.own[0].folded.strip(EDGES)):
        return True  # 老板 is how one addresses a shop.
    if ask.family == "human":  # "No need, I've seen your colleague's note"
        return not plainly and view.state.question == "person" and bool(cues["no"].match(parsed.whole.folded))
    if ask.family == "product" and parsed.whole.guess.family == "report":  # "I've had the kettle a month, and…"
        return bool(parsed.items) and not (plainly or parsed.has("question"))
    if ask.family == "complaint" and len(parsed.clauses) > 1 and not (ask.by_its_verb or parsed.has("angry")):
        return all(len(each.text.strip().encode()) <= remarks.LONGEST_LEAD_IN for each in ask.own)  # "Shame."
    if ask.family == "price_protection":  # "Swap it, I'll pay the difference"
        return not plainly and "exchange" in families(asks)
    names_nothing = not (ask.by_its_verb or plainly or any(c.holds(each) for c in ask.own for each in parsed.items))
    return ask.family == "cancel_order" and view.state.intent == "product" and names_nothing  # "Not that one, then"


def _chases_a_promise(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """It misses a sum or a thing that staff promised."""

    def things(folded: str) -> set[str]:
        amount = amount_in(folded) if cues.has("money", folded) else None
        return {*(match[0] for match in cues["promised_things"].finditer(folded)), *([str(amount)] if amount else [])}

    missed = things(parsed.whole.folded) if parsed.has("chasing") else set()
    if not missed or any(each.by_its_verb and each.own[0].has("asking") for each in asks):
        return False
    return any(missed & things(fold(each.text)) for each in view.promises)


def _asks_after_a_numbered_order(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """In the middle of a task, the number must not pass for a correction."""
    whole = parsed.whole
    asks_where = not (asks or whole.verbs) and whole.guess.family == "track_order" and parsed.has("question")
    return asks_where and bool(order_words.by_number(whole.folded, list(view.orders.values())))


def _only_complains(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """Beside "I want to complain", the rest tells what about."""
    whole = parsed.whole
    sure = whole.guess.family == "complaint" and whole.guess.chance >= CERTAIN
    return sure and whole.verbs - {"human"} == {"complaint"} and "human" not in families(asks)


def _wants_it_in_their_size(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    asks_for_stock = bool(parsed.products) and (parsed.has("stock") or (not parsed.items and parsed.has("question")))
    follows_up = view.state.intent == "product" and parsed.has("follow_up")
    return parsed.has("own_size") and (asks_for_stock or follows_up) and not parsed.whole.verbs


def _has_the_same_fault(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    return parsed.has("same_fault") and families(asks) <= {"report", "complaint", "memory"}


def _gives_an_address(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    given = any(each.kind == "ADDRESS" for each in references.find(parsed.whole.text))
    for_an_order = bool(
        view.orders and (asks or parsed.items or parsed.whole.guess.family in ("answer", "change_address"))
    )
    swaps_it = {"exchange"} if not parsed.items or all(o.status == "pending" for o in _ordered(parsed, view)) else set()
    vague = families(asks) <= {"delivery", "track_order", "missing_item", "request", "policy", *swaps_it}
    return given and for_an_order and vague and not parsed.has("question")


def _ordered(parsed: Parsed, view: View) -> list[Order]:
    return [order for each in parsed.items for number, _ in each.keys if (order := view.order(number))]


def _gives_a_return_parcel(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    if families(asks) & {"invoice", "change_address", "cancel_order", "human"} or parsed.has("question"):
        return False
    number = field_words.parcel_number(Said(parsed, parsed.clauses, view)).get("return_parcel")
    in_clear = bool(number) and not references.find(number or "")
    return in_clear and any(each.kind in Ticket.REMEDIES for each in view.open_tickets)


def _cancels_a_request(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    filed_kinds = {"refund", "exchange", "repair", "missing_item"}
    names_a_remedy = parsed.has("a_request") or any(each.verbs & filed_kinds for each in parsed.clauses)
    repaying = view.state.in_hand and view.state.intent in ("cancel_order", "refund")
    return families(asks) == {"cancel_order"} and names_a_remedy and not repaying and bool(view.open_tickets)


def _declines_what_was_filed(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """As in "it works again, so no need for the repair"."""
    if any(each.by_its_verb or (each.chance >= CERTAIN and each.family not in ("report", "memory")) for each in asks):
        return False
    kinds = parsed.refused_changes
    declines = not kinds and any(each.guess.labels.get("answer.decline", 0) >= CERTAIN for each in parsed.clauses[1:])
    filed = [each for each in view.open_tickets if each.kind in kinds or (declines and each.kind in Ticket.REMEDIES)]
    named = any(starting.is_about(each, parsed) for each in filed) or not parsed.items
    return bool(filed) and named and not (view.state.requests or view.state.question)


def _asks_after_a_request(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """ "Has the number been changed?" makes no new request, and nor does "why was it only $15?"."""
    resent_when = parsed.has("when") and parsed.whole.verbs == {"missing_item"} and bool(asks)
    if not (resent_when or parsed.has("done_yet") or parsed.has("why")) or len(asks) > 1 or parsed.has("asking"):
        return False
    kinds = {declared()[each.family].change for each in asks if each.family in declared()} - {None}
    if resent_when or parsed.has("done_yet"):
        theirs = [each for each in view.tickets if each.kind in kinds or not (asks or parsed.products)]
        return bool(theirs or (view.promises and families(asks) <= {"change_address", "delivery", "request"}))
    decided = [each for each in view.tickets[:1] if each.status in (Ticket.Status.APPROVED, Ticket.Status.REJECTED)]
    about_it = [each for each in decided if not parsed.items or starting.is_about(each, parsed)]
    return any(kinds <= {each.kind, "refund"} for each in about_it) and view.state.current_step != "refused"


def _wants_a_size_instead(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """As in "could you send a 40 instead of the money?"."""
    refunding = view.state.in_hand and view.state.intent == "refund" and len(view.state.items) == 1
    order = view.order(view.state.order_id) if refunding else None
    if order is None or not parsed.has("instead_of_money"):
        return False
    return any(each.has("size") or options.cues.has("colour", each.folded) for each in parsed.clauses[-1:])


def _asks_a_price(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    for_sale = any(not each.weak for each in parsed.products) and not (parsed.items or parsed.whole.verbs)
    unsure = all(each.chance < CERTAIN for each in asks) and len(parsed.clauses) == 1
    return for_sale and unsure and parsed.has("price")


def _wants_word_of_stock(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    under_way = any(each.status in ("pending", "shipped") for each in _ordered(parsed, view))
    shopping = view.state.intent == "product" or (bool(parsed.products) and not under_way)
    return parsed.has("notify") and shopping and not parsed.has("the_order")


def _goes_on_shopping(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """After an answer about products, "I meant a top, not shoes" is no wrong delivery."""
    unsure = all(each.chance < CERTAIN and not each.by_its_verb for each in asks)
    if view.state.question == "product_kind":
        is_a_remark = remarks.remark(parsed) or remarks.gives_up(parsed, view)
        return unsure and (bool(parsed.products) or not is_a_remark)
    mistaken = bool(families(asks) & {"missing_item", "exchange"}) and not parsed.has("received")
    return view.state.intent == "product" and unsure and mistaken and bool(thesaurus.find(parsed.whole.folded))


def _asks_which_size(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    shopping = bool(parsed.products) or view.state.intent == "product"
    return shopping and parsed.has("which_size") and not parsed.whole.verbs


def _wants_the_same_again(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """With no earlier fault, a bare "same as last time" is about buying."""
    bare = parsed.is_short and parsed.has("same_fault") and parsed.has("as_before") and not (asks or parsed.items)
    return bare and not view.history[1:] and not any(case.fault for visit in view.visits for case in visit.cases)


def _repeats_the_last_task(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """As "same for the lamp" does."""
    bare = parsed.is_short and not (parsed.whole.verbs or parsed.has("question"))
    as_well = bool(parsed.items) and parsed.has("as_well") and view.state.intent != "product"
    return bare and as_well and families(asks) <= {"policy", "product"}


def _about_something_not_bought(asks: list[Ask], parsed: Parsed) -> list[Ask]:
    possible = [each for each in asks if each.by_its_verb or each.family not in ABOUT_A_PURCHASE]
    if not possible and (asks or parsed.has("question")):
        return [Ask.of_all(parsed.whole.guess.label_in("product"), parsed, SURE)]
    return possible


# The label that the whole message gets where a rule applies. The first that does so wins.
ANY_TIME: dict[str, Rule] = {
    "track_refund.promise": _chases_a_promise,
    "complaint": _only_complains,
    "track_order": _asks_after_a_numbered_order,
    "exchange": _wants_a_size_instead,
    "product.price": _asks_a_price,
    "withdraw": _cancels_a_request,
}
BETWEEN_TASKS: dict[str, Rule] = {
    "request": _wants_word_of_stock,
    "product.stock": _wants_it_in_their_size,
    "product.recommend": _goes_on_shopping,
    "product": _asks_which_size,
    "product.buy": _wants_the_same_again,
    "track_refund": _asks_after_a_request,
    "refund.fault": _has_the_same_fault,
    "change_address": _gives_an_address,
    "return_parcel": _gives_a_return_parcel,
    "withdraw": _declines_what_was_filed,
}
