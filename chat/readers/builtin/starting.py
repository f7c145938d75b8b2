"""From what a message asks for to the commands that start it."""

from collections.abc import Sequence
from dataclasses import replace

from chat import commands as c
from chat.commands import Target
from chat.readers.builtin import exchange_words, field_words, order_words, questions, targets
from chat.readers.builtin.asking import Ask
from chat.readers.builtin.field_words import Said
from chat.readers.builtin.parsing import Clause, Parsed
from chat.tasks import Task, declared
from chat.understanding.wordlists import Span
from chat.view import View
from language import options
from shop.catalogue import search
from shop.items import everything, of_ticket
from shop.models import Ticket

# The tasks whose own values look like order numbers.
WITH_NUMBERS = ("return_parcel", "change_address", "invoice")
FEW_ORDERS = 3


def commands_for(ask: Ask, parsed: Parsed, view: View) -> list[c.Command]:
    name = {"compensation": "request", "repayment": "policy"}.get(ask.family, ask.family)
    if ask.label == "track_refund.promise":
        return [c.AskPromise(chasing=not parsed.has("recalling"))]
    if name == "product":
        if any(clause.has("paid") and any(map(clause.holds, parsed.items)) for clause in ask.own):
            return start("track_order", ask, parsed, view)
        return [questions.about_products(parsed, ask.clauses, ask.label, view)]
    if name == "report":
        return _report(ask, parsed, view)
    if name == "withdraw" and not view.open_tickets and (view.state.waiting or not view.tickets):
        pending = any(order.status == "pending" for order in view.orders.values())
        cancels = pending and "cancel_order" in parsed.whole.verbs and not view.state.waiting
        return start("cancel_order", ask, parsed, view) if cancels else [c.Drop()]
    if (task := declared().get(name)) is None:
        return []
    if task.tool == "call_person":
        return [c.Handoff()]
    if task.tool == "search_articles":
        return _question(ask, parsed, view)
    return start(name, ask, parsed, view) if task.on_the_agenda else []


def start(name: str, ask: Ask, parsed: Parsed, view: View) -> list[c.Command]:
    task = declared()[name]
    numbers = task.name not in WITH_NUMBERS or (
        any(each.has("the_order") for each in ask.own) and not parsed.has("unit")
    )
    found = targets.find(parsed, view, task.name, ask.own, ask.others, numbers=numbers)
    if ask.label == "missing_item.parcel":
        found = [each if any(each.orders.values()) else replace(each, scope="all") for each in found]
    numbered = order_words.by_number(parsed.whole.folded, list(view.orders.values()))
    if parsed.has("correcting") and not (parsed.items or numbered or found[0].unknown_number or found[0].unknown_item):
        found = _already_filed(task, view) or found
    named = [number for each in found for number in each.orders]
    said = Said(parsed, ask.clauses, view, order=view.order(named[0]) if len(named) == 1 else None)
    fields = field_words.read(task, said)
    is_faulty = "reason" in task.required or (
        task.change == "exchange" and said.has("same_again") and not said.has("size_words")
    )
    if is_faulty and "reason" not in fields and any(map(field_words.may_tell_a_fault, ask.others)):
        fields |= {"reason": parsed.words(ask.others), "fault_kind": "defect"}
    if task.change != "exchange":
        return [c.Start(task.name, target, fields, said.text) for target in found]
    wishes = [wish for each in found for wish in exchanges(each, ask.clauses, parsed, view)]
    return [c.Start(task.name, target, fields | wanted, said.text) for target, wanted in wishes]


def exchanges(
    target: Target, clauses: Sequence[Clause], parsed: Parsed, view: View, asked: str | None = None
) -> list[tuple[Target, dict[str, str]]]:
    """Each item has its own wish."""
    target = _exchanged(_by_what_is_wanted(target, parsed, view), parsed, view)
    wishing = [each for each in clauses if "exchange" in each.verbs or not each.has("kept_after")]
    clauses = wishing or clauses  # "The purple one is fine" is no wish.
    number, lines = next(iter(target.orders.items()), (view.state.order_id, view.state.items))
    order = view.order(number) or (next(iter(view.orders.values())) if len(view.orders) == 1 else None)

    def wish(index: int | None, spans: list[Span], asked: str | None = None) -> dict[str, str]:
        item = order.items[index] if order and index is not None else None
        return exchange_words.read(parsed, spans, item, view, asked=asked)

    if order is None or len(lines) < 2 or len(target.orders) > 1:
        index = lines[0].index if lines else 0 if order and len(order.items) == 1 else None
        return [(target, wish(index, _own_part(parsed, clauses, (number, index)), asked))]
    shared = [(each.start, each.end) for each in clauses]  # "the shirt and the hat, both in blue"
    return [
        (
            replace(target, orders={order.number: (line,)}),
            wish(line.index, _own_part(parsed, clauses, (order.number, line.index))) or wish(line.index, shared),
        )
        for line in lines
    ]


def _by_what_is_wanted(target: Target, parsed: Parsed, view: View) -> Target:
    """With no item named, "make it a 43" is about the only one that comes in 43."""
    if parsed.items or target.names_something or view.state.items or len(view.orders) > FEW_ORDERS:
        return target
    fitting = [
        (order.number, line)
        for order in view.orders.values()
        for line in everything(order)
        if (bought := search.variant_of(order.items[line.index]))
        and options.find(
            parsed.whole.folded, {v for each in bought.product.variants.all() for v in each.options.values()}
        )
    ]
    return Target({fitting[0][0]: (fitting[0][1],)}) if len(fitting) == 1 else target


def _exchanged(target: Target, parsed: Parsed, view: View) -> Target:
    """An order's number holds for every exchange in the message, and does not mean all that is in the order."""
    if len(target.orders) > 1 and parsed.whole.verbs <= {"exchange"}:
        numbered = [each.number for each in order_words.by_number(parsed.whole.folded, list(view.orders.values()))]
        target = replace(target, orders={k: v for k, v in target.orders.items() if k in numbered} or target.orders)
    means_items = any(target.orders.values()) or (target.scope == "all" and not parsed.has("whole"))
    return replace(target, scope="") if means_items else target


def _own_part(parsed: Parsed, clauses: Sequence[Clause], item: tuple[str | None, int | None]) -> list[Span]:
    """From the item's name to the next item's, wherever the commas of "a tall, black one" have cut the message."""
    related = [each for each in parsed.clauses if each in clauses or each.guess.family in ("exchange", "answer")]
    names = [each for each in parsed.items if any(clause.holds(each) for clause in related)]
    mine = [each for each in names if item in each.keys]
    others = [
        each.start
        for each in names
        if not any(set(each.keys) & set(own.keys) for own in mine)
        and not exchange_words.is_asked_for(parsed, each.start)
    ]
    if not mine or not others:
        return [(each.start, each.end) for each in clauses]
    stretches = [
        (
            each.start if min(others) < each.start else 0,
            min((at for at in others if at > each.start), default=parsed.whole.end),
        )
        for each in mine
    ]
    return [(max(start, each.start), min(end, each.end)) for start, end in stretches for each in related]


def _already_filed(task: Task, view: View) -> list[Target]:
    """A correction that names no order is about the one open ticket of its kind."""
    filed = [each for each in view.open_tickets if each.kind == task.change and each.order]
    if len(filed) != 1 or filed[0].order is None:
        return []
    return [Target({filed[0].order.number: of_ticket(filed[0])})]


def _question(ask: Ask, parsed: Parsed, view: View) -> list[c.Command]:
    """One that no article answers may be about a product, or about something that they bought."""
    answer, verbs = questions.about_the_shop(parsed.words(ask.clauses), view), parsed.whole.verbs - {"human"}
    if answer.article or ask.family != "policy" or (answer.rule and parsed.has("when")):
        return [answer]
    if any(is_about(each, parsed) for each in (view.tickets if parsed.items else ())):
        return [answer]
    if parsed.items and len(verbs) == 1:
        return start(name := verbs.pop(), Ask.of_all(name, parsed), parsed, view)
    if parsed.products and not verbs:
        return [questions.about_products(parsed, ask.clauses, parsed.whole.guess.label_in("product"), view)]
    return [answer]


def is_about(ticket: Ticket, parsed: Parsed) -> bool:
    filed = {(ticket.order and ticket.order.number, item["index"]) for item in ticket.items}
    return any(filed.intersection(each.keys) for each in parsed.items)


def _report(ask: Ask, parsed: Parsed, view: View) -> list[c.Command]:
    """A bad fit, with the size that is wanted instead, asks for an exchange."""
    kind = field_words.fault_kind(ask.clauses) or field_words.FAULT_KINDS[ask.label]
    asides = [each for each in parsed.clauses if not any(map(each.holds, parsed.items))]
    declines = parsed.whole.negated or any(_declines(each) for each in asides)
    exchange = start("exchange", ask, parsed, view) if kind == "fit" and not declines else []
    if any(isinstance(each, c.Start) and each.fields.get("size") for each in exchange):
        return exchange
    telling = [
        each
        for each in ask.clauses
        if each in ask.own or each.guess.family in ("report", "complaint") or each.guess.label == "answer.context"
    ]
    as_before = parsed.has("same_fault")
    words = "" if as_before and not parsed.has("faulty") else field_words.account(parsed, telling)
    [target, *_] = targets.find(parsed, view, "report", ask.own, ask.others)
    return [c.Report(target, words, kind, wants_remedy=not declines, again=as_before or parsed.has("again"))]


def _declines(clause: Clause) -> bool:
    return clause.guess.label == "answer.decline" or (
        clause.guess.label == "answer.keep" and not clause.has("kept_after")
    )
